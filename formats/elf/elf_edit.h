#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace truewheel {

/// Text in a section that becomes another of the same length.
struct DataEdit {
  std::string section;
  uint64_t offset = 0;  // In the section.
  std::string from;
  std::string to;

  bool operator==(const DataEdit&) const = default;
};

/// Moves a file's symbols and debug information to a debug file, and links the two.
struct DebugSplit {
  std::string build_id;        // Raw.
  bool adds_build_id = false;  // The file has none of its own.

  bool operator==(const DebugSplit&) const = default;
};

/// Everything to change in one ELF file. It is applied in one step and checked as a whole.
struct ElfEdit {
  std::optional<std::string> soname;
  std::map<std::string, std::string> replace_needed;
  std::vector<std::string> remove_needed;
  std::vector<std::string> add_needed;                  // Sorted. They go before the others.
  std::optional<std::vector<std::string>> search_path;  // An empty list removes it.
  std::vector<DataEdit> replace_data;
  bool as_runpath = false;  // Otherwise DT_RPATH, which is inherited and which `LD_LIBRARY_PATH` cannot override.
  bool clear_executable_stack = false;
  bool clear_nodeflib = false;  // DF_1_NODEFLIB, which keeps the loader from the system's libraries.
  bool strip = false;
  std::optional<DebugSplit> debug_split;  // It strips too.

  bool changes_dynamic_table() const {
    return soname || !replace_needed.empty() || !remove_needed.empty() || !add_needed.empty() || search_path ||
           clear_nodeflib;
  }
  bool changes_headers() const { return changes_dynamic_table() || clear_executable_stack || !replace_data.empty(); }
  bool empty() const { return !changes_headers() && !strip && !debug_split; }
  bool operator==(const ElfEdit&) const = default;
};

}  // namespace truewheel
