// `index links`, from the user's texts to the list or page.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "remote/index/package_index.h"

namespace truewheel {

/// Its texts may hold `${ARG}` and `{gfx}`.
struct LinksJob {
  std::string index_url;
  HttpOptions http;
  FileFilter filter;
  std::vector<std::string> requirements;
  std::vector<std::string> requirement_files;
  std::vector<std::string> extras_of;  // Wheels, or requirements on the index.
  std::vector<std::string> extras;
  std::optional<std::string> dockerfile;
  std::vector<std::string> build_arguments;  // `NAME=VALUE`.
  std::vector<std::string> gpu_archs;
  bool as_html = false;
};

/// One address to a line, or a PEP 503 page.
std::string links_text(const LinksJob& job);

}  // namespace truewheel
