#include "repair/compare/comparison.h"

#include <unordered_set>

namespace truewheel {

Comparison compare_members(const Wheel& before, const Wheel& after, const std::map<std::string, std::string>& renames) {
  Comparison comparison;
  std::unordered_set<const ZipEntry*> paired;
  const ZipEntry* previous = nullptr;
  const std::string record = before.record_name();
  for (const ZipEntry& entry : before.entries()) {
    const auto renamed = renames.find(entry.name);
    const MemberPair pair{&entry, after.find(renamed == renames.end() ? entry.name : renamed->second)};
    if (pair.after == nullptr) {
      comparison.removed.push_back(&entry);
      continue;
    }
    paired.insert(pair.after);
    if (pair.content_differs() || pair.mode_differs()) comparison.changed.push_back(pair);
    if (entry.name == record) continue;
    if (previous != nullptr && pair.after < previous) comparison.reordered = true;
    previous = pair.after;
  }
  for (const ZipEntry& entry : after.entries()) {
    if (!paired.contains(&entry)) comparison.added.push_back(&entry);
  }
  return comparison;
}

}  // namespace truewheel
