#include "formats/elf/symbol_versions.h"

#include <elf.h>

#include "base/text/text.h"

namespace truewheel {

bool answers_any_version(const ElfFile& library, Libc libc) {
  return libc == Libc::musl || (!library.dynamic_value(DT_VERDEF) && library.dynamic_value(DT_VERSYM));
}

std::vector<std::string> missing_versions(const ElfFile& user, const std::string& name, const ElfFile& library,
                                          Libc libc) {
  std::vector<std::string> missing;
  if (answers_any_version(library, libc)) return missing;
  for (const VersionNeed& need : user.version_needs) {
    if (need.library == name && !need.weak && !contains(library.version_definitions, need.version))
      missing.push_back(need.version);
  }
  return missing;
}

}  // namespace truewheel
