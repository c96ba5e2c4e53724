// Who supplies each library that a wheel's binaries need.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "bundler/loader/search_path.h"
#include "bundler/manifest/manifest.h"
#include "bundler/policy/target.h"
#include "formats/elf/elf_file.h"

namespace truewheel {

struct Binary;

enum class Supplier {
  missing,
  wheel,     // A member, or a library of the machine that is to become one.
  system,    // The policy says that every user has it.
  excluded,  // The user is told to have it.
  sibling,
  python,
  driver,  // An NVIDIA driver library that nobody excluded.
};

/// Why the user's loader will not get a library, though something supplies it.
enum class Hindrance {
  none,
  unloadable_file,  // A member of that name comes first on the search path, and is no library that it can load.
  reserved_name,    // musl answers the name with itself, and never opens the wheel's library.
  nodeflib,         // The library is the system's, and DF_1_NODEFLIB keeps the loader from the system's folders.
};

struct Need {
  std::string name;
  Supplier supplier = Supplier::missing;
  Binary* binary = nullptr;
  const SiblingRule* sibling = nullptr;
  /// For `wheel` and `sibling`: the loader finds it on the user's machine with no edit.
  bool reached = false;
  std::string found_at;               // On this machine, with links unresolved.
  std::vector<std::string> searched;  // For `missing`: each place tried.
  Hindrance hindrance = Hindrance::none;
  std::string hindrance_member;
};

/// A library that a binary opens with `dlopen`.
struct Opening : Need {
  enum class Evidence {
    note,       // Its `.note.dlopen` requires the library.
    companion,  // See companions.txt.
    mention,    // It holds the name of a library that is bundled anyway.
  };

  Evidence evidence = Evidence::mention;
  std::vector<std::string> alternatives;  // The names that would do, best first.
};

struct Binary {
  /// Where it comes from. All but the first are files of this machine.
  enum class Kind {
    member,            // The wheel has it already.
    needed_library,    // Found for a need or an opening. It gets its `member` only once the planner has named it.
    declared_library,  // Found for a `[[library]]`.
    declared_file,     // Found for a `[[file]]`.
  };

  Kind kind = Kind::member;
  const ElfFile* elf = nullptr;
  std::string member;                         // Its name in the wheel.
  std::string source;                         // Its file on this machine.
  std::string found_at;                       // The same, by the path that gives its `$ORIGIN`.
  std::vector<std::string> later_candidates;  // For `needed_library`: the paths that the search would have tried next.
  std::vector<std::string> dlopen_names;
  std::string sha256;  // When it is known.
  /// Set when a `[[search-path]]` table replaces the file's own.
  std::optional<std::vector<std::string>> declared_search_path;
  const LibraryRule* declaration = nullptr;

  SearchPath search_path;   // Its own, as the target's loader reads it.
  std::vector<Need> needs;  // One for each DT_NEEDED entry.
  std::vector<Opening> opens;
  const Binary* needed_by = nullptr;  // The first file that needed it, or had it brought along.
  bool optional = true;               // Loaded only through `optional-members`.
  bool in_interpreter = false;        // Some root that loads it is not `is_outside_python`.

  // The planner sets these for a `needed_library` that is opened. See opened_names.h.
  std::string opened_as;
  const Binary* opened_by = nullptr;
  bool is_opened_by_soname = false;  // Besides `opened_as`.

  bool is_member() const { return kind == Kind::member; }
  /// For messages: the member, else the file.
  const std::string& label() const { return member.empty() ? source : member; }
  bool is_extension_module() const { return truewheel::is_extension_module(*elf, label()); }
  /// Whether one of its DT_NEEDED entries leads to `library`.
  bool links(const Binary& library) const { return std::ranges::find(needs, &library, &Need::binary) != needs.end(); }
  bool is_started() const { return elf->is_program() && !is_extension_module(); }
  /// Whether it is a program, or a library that runs Python from start to end inside another program, as a simulator's
  /// plugin does. `Py_Initialize` alone does not show that, since it does nothing in a running Python.
  bool is_outside_python() const {
    constexpr std::string_view owners_calls[] = {"Py_Main", "Py_BytesMain", "Py_RunMain", "Py_Finalize",
                                                 "Py_FinalizeEx"};
    const auto is_called = [&](std::string_view function) { return elf->imports_symbol(function); };
    return !is_extension_module() && (elf->is_program() || std::ranges::any_of(owners_calls, is_called));
  }
};

/// Calls `visit` with each need of the binary, and then with each of its openings.
template <typename AnyBinary, typename Visit>
void for_needs_and_openings(AnyBinary& binary, Visit visit) {
  for (auto& need : binary.needs) visit(need);
  for (auto& opening : binary.opens) visit(opening);
}

struct Resolution {
  Resolution() = default;
  Resolution(Resolution&&) noexcept = default;  // Not copied: needs point at binaries.

  Target target;
  bool is_for_repair = false;  // This machine was searched, so it describes what a repair would make.
  std::deque<Binary> storage;
  /// All that the finished wheel holds: the given binaries in order, then what they bring in, breadth first.
  std::vector<Binary*> binaries;
  /// Those that are opened or started by themselves: modules, programs, and libraries that nothing needs.
  std::vector<const Binary*> roots;
  /// Each `exclude` pattern that matched, with the needed names that it matched.
  std::map<std::string, std::set<std::string>> excluded;
  /// The members that are named as libraries and cannot be loaded as such, by installed path.
  std::map<std::string, std::string> unloadable;
  std::vector<std::string> warnings;
};

}  // namespace truewheel
