#include "repair/compare/gpu_changes.h"

#include <algorithm>
#include <iterator>
#include <mutex>

#include "base/errors/error.h"
#include "base/system/parallel.h"
#include "formats/gpu/fatbin_headers.h"
#include "formats/gpu/gpu_reader.h"
#include "formats/zip/member_reader.h"
#include "repair/wheel/scan.h"

namespace truewheel {

GpuChange gpu_change(const GpuTargets& before, const GpuTargets& after) {
  GpuChange change;
  std::ranges::set_difference(after, before, std::inserter(change.gained, change.gained.end()));
  std::ranges::set_difference(before, after, std::inserter(change.lost, change.lost.end()));
  return change;
}

BinaryFacts read_binary_facts(const Wheel& wheel, const ZipEntry& entry) {
  FatbinHeaders fatbins;
  const MemberReader content(*wheel.archive().file, entry, [&](std::string_view piece) { fatbins.feed(piece); });
  BinaryFacts facts;
  if (read_elf_identity(content)) facts.elf = read_elf(content);
  const ElfFile* elf = facts.elf ? &*facts.elf : nullptr;
  if (const auto code = read_gpu_code(FatbinHeaders::Source(content, fatbins), entry.name, elf)) {
    const std::vector<GpuTarget> targets = code->targets();
    facts.gpu_targets.insert(targets.begin(), targets.end());
  }
  return facts;
}

GpuTargets gpu_targets_of(const Wheel& wheel, const ZipEntry& entry) {
  if (entry.is_folder() || is_named_as_source(entry)) return {};
  try {
    return read_binary_facts(wheel, entry).gpu_targets;
  } catch (const Error&) {
    return {};
  }
}

GpuChange gpu_change_of_wheel(GpuChange change, const Wheel& new_wheel, const Comparison& members) {
  if (change.empty()) return change;
  std::set<const ZipEntry*> differing(members.added.begin(), members.added.end());
  for (const MemberPair& pair : members.changed) {
    if (pair.content_differs()) differing.insert(pair.after);
  }
  std::mutex mutex;
  const auto is_settled = [&] {
    const std::scoped_lock lock(mutex);
    return change.empty();
  };
  parallel_for(new_wheel.entries().size(), [&](size_t i) {
    const ZipEntry& entry = new_wheel.entries()[i];
    if (differing.contains(&entry) || is_settled()) return;
    const GpuTargets kept = gpu_targets_of(new_wheel, entry);
    const std::scoped_lock lock(mutex);
    for (const GpuTarget& target : kept) {
      change.gained.erase(target);
      change.lost.erase(target);
    }
  });
  return change;
}

}  // namespace truewheel
