#include "repair/apply/unchanged_guard.h"

#include <set>

#include "base/text/text.h"
#include "formats/python/record.h"
#include "repair/apply/output_members.h"
#include "repair/compare/comparison.h"

namespace truewheel {

void require_only_planned_changes(const Wheel& input, const Plan& plan, const Wheel& output) {
  Problems problems;
  for (const ZipDefect& defect : output.archive().defects) problems.add("{}", defect.message);

  std::set<std::string> to_add;
  std::set<std::string> to_change;
  for (const Addition& addition : plan.additions) to_add.insert(addition.member);
  for (const MemberEdit& edit : plan.elf_edits) to_change.insert(edit.member);
  const bool has_new_sbom = rewrites_sbom(input, plan);
  const auto writers_own = [&](const ZipEntry* entry) {
    return entry->name == output.record_name() || belongs_to_record(input.dist_info(), entry->name) ||
           (has_new_sbom &&
            (entry->name == input.dist_info() + sbom_file || entry->name == output.dist_info() + sbom_file));
  };
  for (const TextEdit& edit : plan.text_edits) {
    to_change.insert(edit.member);
    const ZipEntry& written = output.entry(plan.renamed(edit.member));
    if (!writers_own(&written) && output.read(written.name) != edit.text) {
      problems.add("`{}` does not hold the planned text", edit.member);
    }
  }

  const Comparison comparison = compare_members(input, output, plan.renames);
  for (const ZipEntry* entry : comparison.added) {
    if (to_add.erase(entry->name) == 0 && !writers_own(entry)) problems.add("`{}` was added", entry->name);
  }
  for (const std::string& member : to_add) problems.add("`{}` was not added", member);
  for (const ZipEntry* entry : comparison.removed) {
    if (!writers_own(entry)) problems.add("`{}` was lost", entry->name);
  }
  for (const MemberPair& pair : comparison.changed) {
    const std::string& name = pair.before->name;
    if (writers_own(pair.before)) continue;
    if (pair.content_differs() && !to_change.contains(name)) problems.add("`{}` changed", name);
    if (pair.mode_differs() && !contains(plan.made_executable, name)) problems.add("the mode of `{}` changed", name);
  }
  if (comparison.reordered) problems.add("the order of the members changed");
  with_context("the written wheel is not as planned", [&] { problems.raise_if_any(); });
}

}  // namespace truewheel
