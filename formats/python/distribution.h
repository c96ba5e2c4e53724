// A distribution whose files can be read, from site-packages or from its wheel. No Python runs.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/elf/elf_file.h"
#include "formats/python/metadata.h"
#include "formats/python/requirement.h"

namespace truewheel {

/// Every path is relative to site-packages, as in RECORD: `torch/lib/libc10.so`, or `../../libmkl_core.so.3`.
struct DistributionSource {
  std::function<std::vector<std::string>()> files;
  /// Nothing for a file that is absent.
  std::function<std::optional<std::string>(const std::string& path)> text;
  /// Null for a file that is absent or is not ELF. Fails for one that is damaged.
  std::function<std::shared_ptr<const ElfFile>(const std::string& path)> elf;
  /// Where the file is on this machine. Unset when the files are in an archive.
  std::function<std::string(const std::string& path)> location;
};

/// What has been read is kept, and shared among copies. Several threads may use one.
class Distribution {
 public:
  Distribution() = default;
  /// `dist_info_folder` is named as `demo-1.0.dist-info` is.
  Distribution(std::string site_folder, const std::string& dist_info_folder, DistributionSource source);

  std::string name;  // Normalised.
  std::string version;
  std::string site;          // The site-packages folder, or the wheel.
  std::string dist_info;     // The path of its `.dist-info`, with `site` in front.
  bool is_installed = true;  // False when it is read from its wheel.

  const Metadata& metadata() const;
  /// As `requirements_of` gives them.
  const std::vector<Requirement>& requirements() const;
  const std::vector<std::string>& files() const;
  /// Those of its files that have this file name, which must have `.so` in it.
  std::vector<std::string> libraries_named(const std::string& file_name) const;
  std::optional<std::string> text(const std::string& path) const;
  std::shared_ptr<const ElfFile> elf(const std::string& path) const;
  /// Where the file is on this machine; empty when it is in a wheel.
  std::string location(const std::string& path) const;

 private:
  struct Reader;
  std::shared_ptr<Reader> reader_;
};

/// The first of that name, in any spelling; or null.
const Distribution* find_distribution(const std::vector<Distribution>& distributions, const std::string& name);

}  // namespace truewheel
