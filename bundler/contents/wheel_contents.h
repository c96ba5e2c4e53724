// All that decisions need to know about a wheel, as a plain value.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/elf/elf_file.h"
#include "formats/elf/instructions.h"
#include "formats/gpu/gpu_code.h"
#include "formats/python/wheel_name.h"

namespace truewheel {

/// The files that truewheel keeps in `.dist-info`.
constexpr const char* declarations_file = "/truewheel.json";
constexpr const char* sbom_file = "/sboms/truewheel.cdx.json";

/// Bytes of one kind in a member.
struct SizePart {
  enum class Kind { code, gpu, debug, symbols, data };

  Kind kind = Kind::data;
  std::string target;  // Of GPU code: `sm_90`.
  uint64_t size = 0;
  uint64_t packed_size = 0;  // Its share of the download.
};

/// What a scan has read of the members, besides their ELF tables.
struct Surveys {
  bool gpu_code = false;
  bool instructions = false;
  bool parts = false;  // It brings `gpu_code` with it.
};

struct Member {
  std::string name;
  uint64_t size = 0;
  uint64_t packed_size = 0;  // In the archive.
  uint32_t crc = 0;
  unsigned mode = 0644;
  bool is_link = false;
  bool mode_has_type = true;              // Without one, pip ignores the mode.
  std::string sha256;                     // Raw; empty when the member was not hashed.
  std::shared_ptr<const ElfFile> elf;     // Null unless it is an ELF file, and was read.
  std::vector<std::string> dlopen_names;  // See `LibraryNameScanner`.
  std::string shebang;                    // What follows `#!` on the first line of a member that is installed in `bin`.
  // These are empty without their survey.
  std::shared_ptr<const GpuCode> gpu;  // Null when it holds none.
  InstructionUse instructions;
  std::vector<SizePart> parts;  // Empty for a member that is neither a binary nor GPU code.

  /// Whether some machine's loader would load it. `Target::runs` asks that of the wheel's own.
  bool is_binary() const { return elf && elf->loadable; }
};

struct DamagedMember {
  std::string member;
  std::string cause;
  bool in_elf = false;  // The member's bytes are intact, but they are not a sound ELF file.
};

/// The archive around the members.
struct ArchiveFacts {
  uint64_t size = 0;
  std::vector<std::string> folders;       // The entries that are folders, each with its final slash.
  std::vector<std::string> defects;       // What Python's zipfile lets pass, and uv does not.
  std::vector<std::string> pypi_defects;  // What only PyPI refuses.
  std::vector<DamagedMember> damaged;
};

struct WheelContents {
  WheelName name;
  std::string dist_info;
  std::vector<Member> members;  // Files only.
  std::string metadata;         // The text of METADATA.
  std::string wheel_info;       // The text of WHEEL.
  std::optional<std::string> declarations;
  std::optional<std::string> sbom;
  ArchiveFacts archive;
  Surveys surveys;

  const Member* find(std::string_view member) const;
  /// Whether WHEEL sends the members outside `.data` to purelib, and not to platlib.
  bool root_is_purelib() const;
};

/// How a decision reads the few members whose content it needs. Both fail for a member that is absent or damaged.
struct MemberAccess {
  std::function<std::string(const std::string& member)> text;
  /// Raw.
  std::function<std::string(const std::string& member, const std::string& algorithm)> digest;

  /// "" where `text` fails. It is for audits that leave damage to that of the archive.
  std::string text_if_readable(const std::string& member) const;
};

}  // namespace truewheel
