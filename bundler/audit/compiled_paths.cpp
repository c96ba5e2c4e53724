#include "bundler/audit/compiled_paths.h"

#include <algorithm>

#include "base/log/log.h"
#include "base/system/parallel.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "bundler/manifest/declarations_file.h"
#include "bundler/manifest/manifest_text.h"
#include "bundler/provenance/sbom.h"
#include "formats/elf/path_strings.h"

namespace truewheel {
namespace {

constexpr uint64_t largest_known_library = 64 << 20;
constexpr uint64_t largest_unknown_library = 1 << 20;

std::string manifest_strings(const std::vector<std::string>& texts) {
  std::vector<std::string> strings;
  std::ranges::transform(texts, std::back_inserter(strings), manifest_string);
  return strings.size() == 1 ? strings.front() : "[" + join(strings, ", ") + "]";
}

bool stands_in_for(const FileRule& rule, const NeededPath& needed) {
  if (needed.variables.empty()) return base_name(rule.dest) == name_of_copy(needed);
  return std::ranges::any_of(needed.variables, [&](const std::string& name) { return contains(rule.variables, name); });
}

std::string what_is_sought(PathKind kind) {
  switch (kind) {
    case PathKind::plugins:
      return "its plugins in";
    case PathKind::data:
      return "its data in";
    case PathKind::certificates:
      return "the trusted certificates in";
    case PathKind::prefix:
      break;
  }
  return "its plugins and data below the prefix";
}

/// Certificates are better taken from a package that keeps them up to date.
std::string certificates_remedy(const NeededPath& needed) {
  const std::string way = needed.variables.empty() ? "pass the library a file, as with libcurl's `CURLOPT_CAINFO`"
                                                   : fmt::format("set `{}` to a file", needed.variables.front());
  return fmt::format(
      "Distributions keep them in different places. If the package verifies TLS peers with this library, have it {}: "
      "`certifi.where()` gives one.",
      way);
}

bool is_bundled_member(const Member& member, const std::set<std::string>& in_sbom) {
  return folder_of(member.name).ends_with(".libs") || in_sbom.contains(member.name);
}

}  // namespace

/// A prefix has no telling name, and `plugins` or `samples` could be any library's.
std::string name_of_copy(const NeededPath& needed) {
  const std::string name = base_name(needed.path);
  constexpr std::string_view common[] = {"plugin", "plugins", "modules", "coders", "definitions", "samples"};
  const bool is_vague = needed.kind == PathKind::prefix || contains(common, name);
  return is_vague && !needed.variables.empty() ? replace_all(lowercase(needed.variables.front()), "_", "-") : name;
}

std::string file_table_for(const NeededPath& needed, const std::string& dest, std::string_view indent) {
  std::string table = fmt::format("{}[[file]]\n", indent);
  const auto add = [&](std::string_view key, const std::vector<std::string>& texts) {
    if (!texts.empty()) table += fmt::format("{}{} = {}\n", indent, key, manifest_strings(texts));
  };
  add("source", {needed.path});
  add("dest", {dest});
  add("include", needed.include);
  add("exclude", needed.exclude);
  add("variable", needed.variables);
  return table;
}

void note_compiled_paths(const std::vector<LibraryPaths>& libraries, const Manifest& declarations, Findings& findings) {
  for (const auto& [member, paths] : libraries) {
    for (const NeededPath& needed : paths) {
      const auto is_stand_in = [&](const FileRule& rule) { return stands_in_for(rule, needed); };
      if (std::ranges::any_of(declarations.files, is_stand_in)) continue;
      Finding& note = findings.add(FindingCode::compiled_in_path, member,
                                   fmt::format("`{}` looks for {} `{}`, which other machines may lack", member,
                                               what_is_sought(needed.kind), needed.path),
                                   {needed.path});
      if (needed.kind == PathKind::certificates) {
        note.remedy = certificates_remedy(needed);
      } else if (!needed.variables.empty()) {
        note.remedy = "If the package needs what is there, add to the manifest:\n" +
                      file_table_for(needed, join_path(folder_of(member), name_of_copy(needed)), "  ");
        note.remedy.pop_back();
      }
    }
  }
}

void audit_compiled_paths(const WheelContents& wheel, const MemberAccess& access, Findings& findings) {
  const std::set<std::string> in_sbom = members_in_sbom(wheel.sbom.value_or(""));
  std::vector<LibraryPaths> libraries;
  for (const Member& member : wheel.members) {
    if (!member.elf || !member.elf->is_library() || member.size > largest_known_library) continue;
    if (!is_in_site(member.name)) continue;  // No import of the package leads to it.
    if (has_known_paths(member.name) ||
        (member.size <= largest_unknown_library && is_bundled_member(member, in_sbom))) {
      libraries.push_back({member.name, {}});
    }
  }
  if (libraries.empty()) return;
  try {
    parallel_for(libraries.size(), [&](size_t i) {
      const std::string bytes = access.text(libraries[i].member);
      libraries[i].paths = needed_paths(libraries[i].member, path_strings(MemorySource(bytes)));
    });
    note_compiled_paths(libraries, recorded_declarations(wheel.declarations), findings);
  } catch (const Error& error) {
    log_debug("{}", error.what());  // Damage is another audit's to report.
  }
}

}  // namespace truewheel
