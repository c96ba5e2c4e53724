// All that decisions need to know about a wheel, as a plain value.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/elf/elf_file.h"
#include "formats/python/wheel_name.h"

namespace truewheel {

/// The files that truewheel keeps in `.dist-info`.
constexpr const char* declarations_file = "/truewheel.json";
constexpr const char* sbom_file = "/sboms/truewheel.cdx.json";

struct Member {
  std::string name;
  uint64_t size = 0;
  uint32_t crc = 0;
  unsigned mode = 0644;
  std::string sha256;                     // Raw; empty when the member was not hashed.
  std::shared_ptr<const ElfFile> elf;     // Null unless it is an ELF file.
  std::vector<std::string> dlopen_names;  // See `LibraryNameScanner`.
};

struct WheelContents {
  WheelName name;
  std::string dist_info;
  std::vector<Member> members;  // Files only.
  std::string metadata;         // The text of METADATA.
  std::string wheel_info;       // The text of WHEEL.
  std::optional<std::string> declarations;
  std::optional<std::string> sbom;
};

}  // namespace truewheel
