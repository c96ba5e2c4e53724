// Whether a library has the symbol versions that a file needs of it, by the loader's rule.
//
// A file that was linked against `libnuma.so.1` records each version it uses, such as `libnuma_1.2`. glibc then:
//   - refuses the file when the library defines versions, but not that one, unless the need is weak;
//   - only warns when the library defines none, provided that it has a version table for its own imports. mold
//     always defines one, the file's own name;
//   - stops on an assertion, at the first such symbol, when the library has no version table at all.
// musl ignores versions.
#pragma once

#include <string>
#include <vector>

#include "formats/elf/elf_file.h"

namespace truewheel {

/// The versions for which the loader would refuse `user`, if `library` answered its need of `name`.
std::vector<std::string> missing_versions(const ElfFile& user, const std::string& name, const ElfFile& library,
                                          Libc libc);

/// Whether the library answers a need of any version, so that `missing_versions` is empty for every user.
bool answers_any_version(const ElfFile& library, Libc libc);

}  // namespace truewheel
