#include "bundler/plan/warnings.h"

#include "base/system/file.h"
#include "base/system/parallel.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/compiled_paths.h"
#include "bundler/audit/programs.h"
#include "bundler/contents/member_places.h"
#include "bundler/manifest/declarations_file.h"
#include "bundler/plan/source_filter.h"
#include "bundler/policy/special_libraries.h"
#include "formats/elf/library_names.h"
#include "formats/elf/path_strings.h"

namespace truewheel {
namespace {

void warn_about_bundling(const Binary& binary, std::vector<std::string>& warnings) {
  const std::string name = base_name(binary.found_at);
  if (is_openmp_runtime(name) && !is_openmp_runtime(base_name(binary.member))) {
    warnings.push_back(
        fmt::format("`{0}` gets a new name, so it can be loaded beside another package's OpenMP runtime, and the two "
                    "will fight over threads. `--include {0}` keeps the name; `--exclude {0}` leaves it to the user.",
                    name));
  }
  // A library that checks itself against such a file, as FIPS builds do, aborts once it is edited or moved.
  const std::string hidden_checksum = join_path(folder_of(binary.source), "." + base_name(binary.source) + ".hmac");
  if (is_file(hidden_checksum) || is_file(binary.source + ".hmac")) {
    warnings.push_back(fmt::format(
        "`{}` has an `.hmac` file beside it; the bundled copy will fail its self-check on machines in FIPS mode",
        binary.source));
  }
}

void warn_about_need(const Binary& binary, const Need& need, std::vector<std::string>& warnings) {
  if (need.supplier == Supplier::python) {
    warnings.push_back(fmt::format(
        "`{}` needs `{}`, which many Pythons lack; {}", binary.label(), need.name,
        binary.in_interpreter ? "that need is removed. If a program of the user's loads the file, `--exclude` keeps it"
                              : "it will not run with those"));
  }
  if (need.binary != nullptr && is_in_site(binary.member) && !is_in_site(need.binary->member)) {
    add_unique(warnings, fmt::format("`{}` is installed outside site-packages. The search path to it holds in a "
                                     "virtual environment, but not after `pip install --target`",
                                     need.binary->member));
  }
}

}  // namespace

void add_warnings(const WheelContents& wheel, const Resolution& resolution, std::vector<std::string>& warnings) {
  const Target& target = resolution.target;
  for (const Binary* binary : resolution.binaries) {
    if (!binary->is_member()) warn_about_bundling(*binary, warnings);
    for (const Need& need : binary->needs) warn_about_need(*binary, need, warnings);
  }
  for (const Member& member : wheel.members) {
    if (!member.is_binary() || target.runs(member)) continue;
    if (is_started(*member.elf, member.name)) continue;  // It has a finding.
    if (architecture_of(member.elf->identity) != target.architecture) continue;
    warnings.push_back(
        fmt::format("`{}` is built for another libc than the wheel, and is carried as it is", member.name));
  }
}

void warn_of_bundled_siblings(const Resolution& resolution, SiblingHints& owners, std::vector<std::string>& warnings) {
  std::map<std::string, std::vector<const Binary*>> by_hint;
  for (const Binary* binary : resolution.binaries) {
    if (binary->kind != Binary::Kind::needed_library) continue;
    const std::optional<std::string> hint = owners.for_bundled(base_name(binary->found_at), binary->source);
    if (hint) by_hint[*hint].push_back(binary);
  }
  for (const auto& [hint, libraries] : by_hint) {
    std::vector<std::string> names;
    uint64_t size = 0;
    for (const Binary* library : libraries) {
      names.push_back(base_name(library->found_at));
      size += library->elf->size;
    }
    warnings.push_back(fmt::format("{} ({}) {} bundled, and may be loaded beside another wheel's copy.\n{}",
                                   join_quoted(names), human_size(size), names.size() == 1 ? "is" : "are", hint));
  }
}

void note_bundled_paths(const WheelContents& wheel, const Sysroot& sysroot, Plan& plan) {
  std::vector<LibraryPaths> libraries;
  std::vector<std::string> sources;
  std::set<std::string> seen;  // An alias is the same file.
  for (const Addition& addition : plan.additions) {
    const bool is_library = addition.file() != nullptr && is_named_as_library(addition.member);
    if (!is_library || !seen.insert(addition.origin()).second) continue;
    libraries.push_back({addition.member, {}});
    sources.push_back(addition.origin());
  }
  parallel_for(libraries.size(), [&](size_t i) {
    for (NeededPath& needed : needed_paths(libraries[i].member, path_strings(File::open(sources[i])))) {
      // Many a library has a folder for plugins and no plugin. Data that this machine lacks is missed all the same.
      const bool has_files = fit_to_machine(needed, sysroot);
      if (has_files || needed.kind != PathKind::plugins) libraries[i].paths.push_back(std::move(needed));
    }
  });
  Findings findings;
  note_compiled_paths(libraries, recorded_declarations(planned_declarations(wheel, plan)), findings);
  plan.notes = findings.all();
}

}  // namespace truewheel
