// Everything that will differ between a wheel and its output, with the reason for each, as a plain value.
// `--dry-run` prints it, `--report` saves it, one writer applies it, and the result is compared with it.
// RECORD is never planned: the writer always makes it afresh.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/elf/elf_edit.h"
#include "bundler/provenance/sbom.h"
#include "formats/python/wheel_name.h"

namespace truewheel {

/// A new member. Its content is `source`, `copy_of` or else `text`.
struct Addition {
  std::string member;
  std::string source;   // A file of this machine.
  std::string copy_of;  // A member of the input.
  std::string text;
  uint64_t size = 0;  // Before `edit`; for reports.
  unsigned mode = 0644;
  ElfEdit edit;
  std::string reason;
};

struct MemberEdit {
  std::string member;
  ElfEdit edit;
  std::string reason;
};

/// Replaces a member's whole content.
struct TextEdit {
  std::string member;
  std::string text;
  std::string reason;
};

struct Plan {
  WheelName output_name;
  std::vector<Addition> additions;
  // These name members as the input does.
  std::vector<MemberEdit> elf_edits;
  std::vector<TextEdit> text_edits;
  std::vector<std::string> made_executable;
  std::map<std::string, std::string> renames;  // A renamed member keeps its place in the archive.
  /// Becomes `.dist-info/sboms/truewheel.cdx.json` once the writer knows the hashes of the edited files.
  std::vector<SbomComponent> sbom;
  /// For each binary, the member that must answer each of its needed names, where the wheel supplies it.
  std::map<std::string, std::map<std::string, std::string>> suppliers;
  std::vector<std::string> warnings;
};

}  // namespace truewheel
