#include "bundler/audit/finding.h"

#include <algorithm>

#include "base/errors/error.h"

namespace truewheel {
namespace {

constexpr Severity as_error = Severity::error;
constexpr Severity as_warning = Severity::warning;

constexpr FindingKind kinds[] = {
    {"wheel-unreadable", as_error, "Build or download the wheel again."},
    {"zip-structure", as_error, "uv refuses such archives. `truewheel repair` writes every header afresh."},
    {"member-damaged", as_error, "Build or download the wheel again."},
    {"member-symlink", as_warning, "pip installs a link as a text file. `truewheel repair` makes it a copy."},
    {"record-mismatch", as_error,
     "The wheel was changed after it was packed. `truewheel repair` writes RECORD afresh."},
    {"metadata-mismatch", as_error, "Do not rename wheels by hand; `truewheel edit` changes tags and local versions."},
    {"pypi-refusal", as_error, "PyPI refuses the upload until this is changed."},
    {"pypi-size", as_warning, "Ask PyPI for a higher limit, or take large libraries from sibling wheels."},
    {"declarations-unreadable", as_error, "Use a newer truewheel, or repair the original wheel again."},
    {"tag-unearned", as_error, "Build on an older system, such as a manylinux image, or use the tag that is earned."},
    {"tag-not-portable", as_warning, "Run `truewheel repair` to get a manylinux or musllinux tag."},
    {"wrong-architecture", as_error, "Build for the tag's architecture and libc, or correct the tag."},
    {"library-missing", as_error,
     "Bundle it with `truewheel repair`. If another wheel supplies it, pass `--site-packages` or declare a "
     "`[[sibling]]`; if the user's system does, pass `--exclude`."},
    {"library-unreachable", as_error, "`truewheel repair` adds the search path."},
    {"library-version", as_error, "Ship the build of the library that the file was linked against."},
    {"needs-preload", as_warning,
     "It loads only after something else has loaded that library. `truewheel repair` adds the search path."},
    {"optional-unmet", as_warning, "That member loads only where the user has the library."},
    {"libpython-needed", as_error, "Do not link libpython; many Pythons lack it. `truewheel repair` removes the need."},
    {"libpython-program", as_warning, "The program runs only where Python has a shared library on the loader's path."},
    {"declared-missing", as_error, "Repair the wheel with the manifest, on a machine that has it."},
    {"declared-unreachable", as_error, "Repair the wheel with the manifest, which adds the search path."},
    {"sibling-not-required", as_error,
     "Add the distribution to the project's dependencies, or set `via` to one that brings it."},
    {"sibling-mismatch", as_error,
     "Require a version of the distribution that has it, or correct the `[[sibling]]` table."},
    {"build-path", as_warning,
     "Whoever controls that folder on a user's machine controls what is loaded. `truewheel repair` removes it."},
    {"elf-damaged", as_error, "Build the file again. If it was edited, patchelf before 0.19 is the likely cause."},
    {"page-alignment", as_error, "Link with `-Wl,-z,max-page-size=0x10000`."},
    {"executable-stack", as_warning,
     "glibc 2.41 and later refuse to load it. Link with `-Wl,-z,noexecstack`, or repair with `--clear-execstack`."},
    {"driver-bundled", as_warning, "A driver library must match the user's kernel module. Take it out and exclude it."},
    {"duplicate-library", as_warning, "Ship one copy: two can be loaded together, each with its own state."},
    {"undeclared-dlopen", as_warning, "Declare it as a `[[library]]`, or exclude it."},
};

}  // namespace

std::span<const FindingKind> finding_kinds() {
  return kinds;
}

void Findings::add(std::string_view code, std::string member, std::string message, std::string remedy) {
  const FindingKind* kind = std::ranges::find(kinds, code, &FindingKind::code);
  if (kind == std::end(kinds)) fail("internal error: there is no finding `{}`", code);
  if (remedy.empty()) remedy = kind->remedy;
  findings_.push_back({kind, std::move(member), std::move(message), std::move(remedy)});
}

}  // namespace truewheel
