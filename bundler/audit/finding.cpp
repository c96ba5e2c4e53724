#include "bundler/audit/finding.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/text/spelling.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

static_assert(std::ranges::all_of(finding_kinds, [](const FindingKind& kind) { return &kind_of(kind.code) == &kind; }),
              "`finding_kinds` must follow the order of `FindingCode`");

}  // namespace

Finding& Findings::add(FindingCode code, std::string member, std::string message, std::vector<std::string> subjects) {
  findings_.push_back(
      {code, std::move(member), std::move(message), std::string(kind_of(code).remedy), std::move(subjects)});
  return findings_.back();
}

std::vector<FindingCode> parse_ignored_codes(const std::vector<std::string>& values) {
  std::vector<std::string> known;
  for (const FindingKind& kind : finding_kinds) known.emplace_back(kind.name);
  std::vector<FindingCode> codes;
  for (const std::string& name : split_list(lowercase(join(values, ",")), ",")) {
    const FindingKind* kind = std::ranges::find(finding_kinds, name, &FindingKind::name);
    if (kind == std::end(finding_kinds))
      refuse("`--ignore`: there is no finding `{}`{}", name, did_you_mean(name, known));
    if (kind->code == FindingCode::wheel_unreadable)
      refuse("`{}` cannot be ignored: nothing else of such a wheel is checked", name);
    codes.push_back(kind->code);
  }
  return codes;
}

}  // namespace truewheel
