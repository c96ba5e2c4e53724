// Every kind of finding. The names are stable, and docs/reference/findings.md explains each.
#pragma once

#include <iterator>
#include <string_view>

namespace truewheel {

enum class Severity { note, warning, error };

/// What the output of a repair is held to.
enum class AfterRepair {
  gone,      // A repair removes the cause, so an output that has the finding is not written.
  no_worse,  // The rule of every command: an error stops it only if the input did not have it.
  reported,  // No repair could remove it, even from a library that it bundles. It is printed, and the wheel is written.
};

enum class FindingCode {
  wheel_unreadable,
  zip_structure,
  member_damaged,
  member_symlink,
  record_mismatch,
  metadata_mismatch,
  pypi_refusal,
  pypi_size,
  declarations_unreadable,
  tag_unearned,
  tag_not_portable,
  wrong_architecture,
  library_missing,
  library_unreachable,
  library_version,
  needs_preload,
  optional_unmet,
  libpython_needed,
  libpython_program,
  declared_missing,
  declared_unreachable,
  sibling_not_required,
  sibling_mismatch,
  build_path,
  elf_damaged,
  page_alignment,
  executable_stack,
  driver_bundled,
  duplicate_library,
  undeclared_dlopen,
  unloadable,
  musl_release,
  scheme_crossing,
  sibling_scheme,
  sibling_unproven,
  program_unstartable,
  program_unportable,
  program_not_executable,
  program_foreign,
  symbol_missing,
  symbol_unproven,
  import_order,
  static_tls,
  python_abi,
  module_unused,
  torch_unpinned,
  cuda_majors,
  gpu_code_damaged,
  gpu_arch_missing,
  kpack_missing,
  too_large,
  regression,
  compiled_in_path,
  // Only an installed environment has those that follow.
  file_missing,
  file_changed,
  file_conflict,
  library_shadowed,
  requirement_unmet,
  plugin_unmet,
  driver_absent,
  several_runtimes,
  distribution_unread,
};

struct FindingKind {
  FindingCode code;
  std::string_view name;
  Severity severity;
  AfterRepair after_repair;
  std::string_view remedy;
};

/// One row for each code that a wheel can have, in the same order.
inline constexpr FindingKind finding_kinds[] = {
    {FindingCode::wheel_unreadable, "wheel-unreadable", Severity::error, AfterRepair::gone,
     "Build or download the wheel again."},
    {FindingCode::zip_structure, "zip-structure", Severity::error, AfterRepair::gone,
     "uv refuses such archives. `truewheel repair` writes every header afresh."},
    {FindingCode::member_damaged, "member-damaged", Severity::error, AfterRepair::gone,
     "Build or download the wheel again."},
    {FindingCode::member_symlink, "member-symlink", Severity::warning, AfterRepair::no_worse,
     "pip installs a link as a text file. `truewheel repair` makes it a copy."},
    {FindingCode::record_mismatch, "record-mismatch", Severity::error, AfterRepair::gone,
     "The wheel was changed after it was packed. `truewheel repair` writes RECORD afresh."},
    {FindingCode::metadata_mismatch, "metadata-mismatch", Severity::error, AfterRepair::no_worse,
     "Do not rename wheels by hand; `truewheel edit` changes tags and local versions."},
    {FindingCode::pypi_refusal, "pypi-refusal", Severity::error, AfterRepair::no_worse,
     "PyPI refuses the upload until this is changed."},
    {FindingCode::pypi_size, "pypi-size", Severity::warning, AfterRepair::no_worse,
     "Ask PyPI for a higher limit, or take large libraries from sibling wheels."},
    {FindingCode::declarations_unreadable, "declarations-unreadable", Severity::error, AfterRepair::gone,
     "Use a newer truewheel, or repair the original wheel again."},
    {FindingCode::tag_unearned, "tag-unearned", Severity::error, AfterRepair::gone,
     "Build on an older system, such as a manylinux image, or against a sysroot; or use the tag that is earned."},
    {FindingCode::tag_not_portable, "tag-not-portable", Severity::warning, AfterRepair::no_worse,
     "Run `truewheel repair` to get a manylinux or musllinux tag."},
    {FindingCode::wrong_architecture, "wrong-architecture", Severity::error, AfterRepair::reported,
     "Build for the tag's architecture and libc, or correct the tag."},
    {FindingCode::library_missing, "library-missing", Severity::error, AfterRepair::gone,
     "Bundle it with `truewheel repair`. If another wheel supplies it, pass `--site-packages` or declare a "
     "`[[sibling]]`; if the user's system does, pass `--exclude`."},
    {FindingCode::library_unreachable, "library-unreachable", Severity::error, AfterRepair::gone,
     "`truewheel repair` adds the search path. If the library is always loaded first, pass `--exclude`."},
    {FindingCode::library_version, "library-version", Severity::error, AfterRepair::gone,
     "Ship the build of the library that the file was linked against."},
    {FindingCode::needs_preload, "needs-preload", Severity::warning, AfterRepair::gone,
     "It loads only after something else has loaded that library. `truewheel repair` adds the search path."},
    {FindingCode::optional_unmet, "optional-unmet", Severity::warning, AfterRepair::no_worse,
     "That member loads only where the user has the library."},
    {FindingCode::libpython_needed, "libpython-needed", Severity::error, AfterRepair::gone,
     "Do not link libpython; many Pythons lack it. `truewheel repair` removes the need."},
    {FindingCode::libpython_program, "libpython-program", Severity::warning, AfterRepair::no_worse,
     "It runs only where Python has a shared library on the loader's path."},
    {FindingCode::declared_missing, "declared-missing", Severity::error, AfterRepair::gone,
     "Repair the wheel with the manifest, on a machine that has it."},
    {FindingCode::declared_unreachable, "declared-unreachable", Severity::error, AfterRepair::gone,
     "Repair the wheel with the manifest, which adds the search path."},
    {FindingCode::sibling_not_required, "sibling-not-required", Severity::error, AfterRepair::gone,
     "Add the distribution to the project's dependencies, or set `via` to one that brings it."},
    {FindingCode::sibling_mismatch, "sibling-mismatch", Severity::error, AfterRepair::gone,
     "Require a version of the distribution that has it, or correct the `[[sibling]]` table."},
    {FindingCode::build_path, "build-path", Severity::warning, AfterRepair::gone,
     "Whoever controls that folder on a user's machine controls what is loaded. `truewheel repair` removes it."},
    {FindingCode::elf_damaged, "elf-damaged", Severity::error, AfterRepair::gone,
     "Build the file again. If it was edited, patchelf before 0.19 is the likely cause."},
    {FindingCode::page_alignment, "page-alignment", Severity::error, AfterRepair::reported,
     "Link with `-Wl,-z,max-page-size=0x10000`."},
    {FindingCode::executable_stack, "executable-stack", Severity::warning, AfterRepair::no_worse,
     "glibc 2.41 and later refuse to load it. Link with `-Wl,-z,noexecstack`, or repair with `--clear-execstack`."},
    {FindingCode::driver_bundled, "driver-bundled", Severity::warning, AfterRepair::no_worse,
     "A driver's libraries must match the rest of the user's driver. Leave it to their system with `--exclude`."},
    {FindingCode::duplicate_library, "duplicate-library", Severity::warning, AfterRepair::no_worse,
     "Ship one copy: two can be loaded together, each with its own state."},
    {FindingCode::undeclared_dlopen, "undeclared-dlopen", Severity::warning, AfterRepair::no_worse,
     "Declare it as a `[[library]]`, exclude it, or list it in `optional-plugins`."},
    {FindingCode::unloadable, "unloadable", Severity::error, AfterRepair::reported,
     "Change what the message names, and build the wheel again."},
    {FindingCode::musl_release, "musl-release", Severity::warning, AfterRepair::no_worse,
     "`musllinux_1_2` also installs on musl 1.2.3, as in Alpine 3.17 and Debian 12. To serve those, build on one."},
    {FindingCode::scheme_crossing, "scheme-crossing", Severity::warning, AfterRepair::no_worse,
     "Put the library in the package, beside the files that need it."},
    {FindingCode::sibling_scheme, "sibling-scheme", Severity::note, AfterRepair::no_worse,
     "Virtual environments are not affected. Elsewhere, the package must load the library by its path first."},
    {FindingCode::sibling_unproven, "sibling-unproven", Severity::note, AfterRepair::no_worse,
     "To have it confirmed, pass `--with` for that wheel too, or `--site-packages`."},
    {FindingCode::program_unstartable, "program-unstartable", Severity::error, AfterRepair::reported,
     "Build the program for the wheel's platform, with the system's own dynamic loader."},
    {FindingCode::program_unportable, "program-unportable", Severity::warning, AfterRepair::no_worse,
     "It starts only where the user has that interpreter. Name one that every system has."},
    {FindingCode::program_not_executable, "program-not-executable", Severity::warning, AfterRepair::gone,
     "Pack it with the mode 0100755. `truewheel repair` does so."},
    {FindingCode::program_foreign, "program-foreign", Severity::note, AfterRepair::no_worse,
     "Nothing is wrong if the package never starts it on the user's machine."},
    {FindingCode::symbol_missing, "symbol-missing", Severity::error, AfterRepair::reported,
     "Build against the libraries that the wheel is used with, and link every one of them."},
    {FindingCode::symbol_unproven, "symbol-unproven", Severity::note, AfterRepair::no_worse,
     "Nothing is wrong if that holds. Importing the package shows it."},
    {FindingCode::import_order, "import-order", Severity::note, AfterRepair::gone,
     "It loads only in that order. `truewheel repair` adds the search path."},
    {FindingCode::static_tls, "static-tls", Severity::error, AfterRepair::reported,
     "Compile with `-ftls-model=global-dynamic`, and remove `tls_model(\"initial-exec\")`."},
    {FindingCode::python_abi, "python-abi", Severity::error, AfterRepair::reported,
     "Build the module for the Pythons of the wheel's tag, or correct the tag."},
    {FindingCode::module_unused, "module-unused", Severity::note, AfterRepair::no_worse,
     "Nothing is wrong if the package does without it, or opens it by its path."},
    {FindingCode::torch_unpinned, "torch-unpinned", Severity::warning, AfterRepair::no_worse,
     "Require the release of torch that the wheel was built against."},
    {FindingCode::cuda_majors, "cuda-majors", Severity::warning, AfterRepair::no_worse,
     "Build with the CUDA major version that the required distributions use."},
    {FindingCode::gpu_code_damaged, "gpu-code-damaged", Severity::warning, AfterRepair::no_worse,
     "Build the file again, and look for a step that rewrites it afterwards."},
    {FindingCode::gpu_arch_missing, "gpu-arch-missing", Severity::error, AfterRepair::gone,
     "Compile for that GPU too, or take it out of `gpu-archs`."},
    {FindingCode::kpack_missing, "kpack-missing", Severity::error, AfterRepair::no_worse,
     "Put the archives in the wheel, where the library looks for them."},
    {FindingCode::too_large, "too-large", Severity::error, AfterRepair::gone,
     "`truewheel show --size` lists every part."},
    {FindingCode::regression, "regression", Severity::error, AfterRepair::no_worse,
     "If the change is meant, say so in the release notes and pass `--ignore regression` for this release."},
    {FindingCode::compiled_in_path, "compiled-in-path", Severity::note, AfterRepair::no_worse,
     "If the package needs what is there, bundle it as a `[[file]]` and point the library to it, as with `variable`."},
};

/// The same for the codes of `doctor` alone, which docs/reference/doctor.md explains.
inline constexpr FindingKind environment_finding_kinds[] = {
    {FindingCode::file_missing, "file-missing", Severity::error, AfterRepair::no_worse,
     "Install the distribution again, with `pip install --force-reinstall --no-deps`."},
    {FindingCode::file_changed, "file-changed", Severity::note, AfterRepair::no_worse,
     "Nothing is wrong if it was stripped or patched on purpose."},
    {FindingCode::file_conflict, "file-conflict", Severity::warning, AfterRepair::no_worse,
     "Uninstall all of them, and then install only the one that you need."},
    {FindingCode::library_shadowed, "library-shadowed", Severity::warning, AfterRepair::no_worse,
     "Take that folder out of `LD_LIBRARY_PATH`. Wheels find their libraries without it."},
    {FindingCode::requirement_unmet, "requirement-unmet", Severity::warning, AfterRepair::no_worse,
     "Install the two in one command, so that the installer chooses versions that fit."},
    {FindingCode::plugin_unmet, "plugin-unmet", Severity::note, AfterRepair::no_worse,
     "No import is known to need it. Install what it lacks only if you use that feature."},
    {FindingCode::driver_absent, "driver-absent", Severity::note, AfterRepair::no_worse,
     "Nothing is wrong on a machine without that device. In a container, pass the device in."},
    {FindingCode::several_runtimes, "several-runtimes", Severity::note, AfterRepair::no_worse,
     "It matters only to a process that loads more than one of them."},
    {FindingCode::distribution_unread, "distribution-unread", Severity::note, AfterRepair::no_worse,
     "Its binaries were audited only as far as others load them."},
};

constexpr const FindingKind& kind_of(FindingCode code) {
  const auto row = static_cast<size_t>(code);
  constexpr size_t of_wheels = std::size(finding_kinds);
  return row < of_wheels ? finding_kinds[row] : environment_finding_kinds[row - of_wheels];
}

static_assert(kind_of(FindingCode::file_missing).code == FindingCode::file_missing &&
              kind_of(FindingCode::distribution_unread).code == FindingCode::distribution_unread);

}  // namespace truewheel
