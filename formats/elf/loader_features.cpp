#include "formats/elf/loader_features.h"

#include <algorithm>

#include "base/text/text.h"
#include "formats/elf/elf_tables.h"

namespace truewheel {
namespace {

bool relocates_itself(const ElfFile& elf) {
  return elf.is_program() && !elf.interpreter;
}

/// glibc 2.36 refuses this (dl-version.c), since only the version keeps such a file from older loaders.
bool lacks_relr_version(const ElfFile& elf) {
  const auto is_libc = [](const std::string& name) { return name.starts_with("libc.so."); };
  return elf.dynamic_value(dt_relr) && !elf.version_needs.empty() && std::ranges::any_of(elf.needed, is_libc) &&
         std::ranges::find(elf.version_needs, "GLIBC_ABI_DT_RELR", &VersionNeed::version) == elf.version_needs.end();
}

/// What lld's `--pack-dyn-relocs=android` and `--use-android-relr-tags` write.
bool has_android_relocations(const ElfFile& elf) {
  constexpr uint64_t tags[] = {0x6000000f, 0x60000011, 0x6fffe000};
  return std::ranges::any_of(elf.dynamic, [&](const DynamicEntry& entry) { return contains(tags, entry.tag); });
}

}  // namespace

bool needs_packed_relocations(const ElfFile& elf) {
  return elf.dynamic_value(dt_relr_size).value_or(0) > 0 && !relocates_itself(elf);
}

std::vector<std::string> reasons_no_loader_takes(const ElfFile& elf, Libc libc) {
  std::vector<std::string> reasons;
  if (libc == Libc::glibc && lacks_relr_version(elf)) {
    reasons.emplace_back(
        "has packed relocations (DT_RELR) without the symbol version `GLIBC_ABI_DT_RELR`. glibc refuses that from "
        "2.36, and ignores the relocations before. Link with `-z pack-relative-relocs` in place of "
        "`--pack-dyn-relocs=relr`");
  }
  if (has_android_relocations(elf) && !relocates_itself(elf)) {
    reasons.emplace_back("has relocations that only Android's loader reads. Link without `--pack-dyn-relocs`");
  }
  return reasons;
}

}  // namespace truewheel
