#include "bundler/audit/grouping.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "base/log/log.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

using FindingRefs = std::vector<const Finding*>;

/// Names in the order in which they were met, each once.
class DistinctNames {
 public:
  void add(const std::string& name) {
    if (!name.empty() && seen_.insert(name).second) names_.push_back(name);
  }
  /// Keeps the name out of the list.
  void skip(const std::string& name) { seen_.insert(name); }
  const std::vector<std::string>& all() const { return names_; }

 private:
  std::set<std::string> seen_;
  std::vector<std::string> names_;
};

const std::string& shared_remedy(const Finding& finding) {
  return finding.joint_remedy.empty() ? finding.remedy : finding.joint_remedy;
}

/// Unless the audit has named the cause, findings that call for different remedies have different ones.
std::string cause_key(const Finding& finding) {
  if (!finding.cause.empty()) return finding.cause;
  const std::string fault = finding.subjects.empty() ? replace_all(finding.message, "`" + finding.member + "`", "")
                                                     : join(finding.subjects, "\n");
  return fault + "\n" + shared_remedy(finding);
}

/// For each code, errors first: its findings by cause, in the order in which they were raised.
std::vector<std::vector<FindingRefs>> by_code_and_cause(const std::vector<Finding>& findings) {
  std::map<std::tuple<bool, bool, FindingCode>, FindingRefs> by_code;
  for (const Finding& finding : findings)
    by_code[{!finding.is_error(), finding.is_note(), finding.code}].push_back(&finding);
  std::vector<std::vector<FindingRefs>> codes;
  for (const auto& [rank, of_code] : by_code) {
    std::vector<FindingRefs>& causes = codes.emplace_back();
    std::map<std::string, size_t> places;
    for (const Finding* finding : of_code) {
      const auto [place, is_new] = places.try_emplace(cause_key(*finding), causes.size());
      if (is_new) causes.emplace_back();
      causes[place->second].push_back(finding);
    }
  }
  return codes;
}

/// The subjects that are names, such as a library's. Others are whole phrases, or are not meant to be read.
std::vector<std::string> quoted_subjects(const Finding& finding) {
  std::vector<std::string> names = finding.subjects;
  std::erase_if(names, [&](const std::string& name) { return !has_text(finding.message, "`" + name + "`"); });
  return names;
}

/// "`a`, `b`", or "16 more files, such as `a`, `b`".
std::string some_examples(const std::vector<std::string>& names, std::string_view plural) {
  constexpr size_t examples = 2;
  if (names.size() <= examples) return join_quoted(names);
  return fmt::format("{} more {}, such as {}", names.size(), plural, join_quoted(std::span(names).first(examples)));
}

/// The first finding of a cause, with a line on the others.
Finding told_once(const FindingRefs& cause) {
  Finding told = *cause.front();
  DistinctNames members;
  DistinctNames subjects;
  members.skip(told.member);
  for (const std::string& subject : told.subjects) subjects.skip(subject);
  for (const Finding* finding : cause) {
    members.add(finding->member);
    for (const std::string& subject : quoted_subjects(*finding)) subjects.add(subject);
  }
  if (!members.all().empty()) told.message += fmt::format("\nThe same for {}.", some_examples(members.all(), "files"));
  if (!subjects.all().empty())
    told.message += fmt::format("\nThe same for {}.", some_examples(subjects.all(), "names"));
  if (cause.size() > 1 && members.all().empty() && subjects.all().empty())
    told.message += fmt::format("\nAnd {} more like it.", cause.size() - 1);
  told.remedy = shared_remedy(*cause.front());
  return told;
}

/// Whether the finding is about one library, which the user must bundle or exclude by its name.
bool names_a_library(const Finding& finding) {
  const std::vector<std::string> names = quoted_subjects(finding);
  return names.size() == 1 && has_text(names[0], ".so") && finding.joint_remedy.empty();
}

/// Names the causes that are not told: every library, or a few of whatever else they are about.
std::string untold_causes(std::span<const FindingRefs> causes) {
  constexpr size_t lines_of_libraries = 25;
  constexpr size_t lines_of_others = 3;
  DistinctNames names;
  size_t count = 0;
  size_t most_lines = lines_of_others;
  for (const FindingRefs& cause : causes) {
    count += cause.size();
    const Finding& first = *cause.front();
    const std::vector<std::string> subjects = quoted_subjects(first);
    for (const std::string& subject : subjects) names.add("`" + subject + "`");
    if (subjects.empty() && !first.member.empty()) names.add("`" + first.member + "`");
    if (names_a_library(first)) most_lines = lines_of_libraries;
  }
  const std::string heading = fmt::format("And {} more of this kind", count);
  return (names.all().empty() ? heading : wrapped_names(heading + ", for", names.all(), most_lines)) + ".";
}

/// A list that is only a little too long is told whole. A cause with no subject could not be named, so more are told.
size_t causes_to_tell(const std::vector<FindingRefs>& causes) {
  const bool have_names = !causes.back().front()->subjects.empty();
  const size_t few = have_names ? 3 : 8;
  return causes.size() <= few + 2 ? causes.size() : few;
}

/// Brings together the findings of one code that share a remedy, and leaves it to the last of them.
void give_each_remedy_once(std::vector<Finding>& findings) {
  std::map<std::string, size_t> order;
  for (const Finding& finding : findings) order.try_emplace(finding.remedy, order.size());
  std::ranges::stable_sort(findings, {}, [&](const Finding& finding) { return order.at(finding.remedy); });
  for (size_t i = 0; i + 1 < findings.size(); ++i) {
    if (findings[i].remedy == findings[i + 1].remedy) findings[i].remedy.clear();
  }
}

std::vector<Finding> told_briefly(const std::vector<FindingRefs>& causes) {
  const size_t count = causes_to_tell(causes);
  std::vector<Finding> told;
  std::ranges::transform(std::span(causes).first(count), std::back_inserter(told), told_once);
  give_each_remedy_once(told);
  if (count < causes.size()) told.back().message += "\n" + untold_causes(std::span(causes).subspan(count));
  return told;
}

std::vector<Finding> told_in_full(const std::vector<FindingRefs>& causes) {
  std::vector<Finding> told;
  for (const FindingRefs& cause : causes) {
    for (const Finding* finding : cause) told.push_back(*finding);
  }
  give_each_remedy_once(told);
  return told;
}

/// `printable` leaves line ends alone, and only the subjects tell a name's from the message's own.
std::vector<Finding> with_subjects_on_one_line(std::vector<Finding> findings) {
  for (Finding& finding : findings) {
    for (std::string& subject : finding.subjects) {
      if (!has_text(subject, "\n") || !has_text(finding.message, "`" + subject + "`")) continue;
      const std::string escaped = replace_all(subject, "\n", "\\x0a");
      finding.message = replace_all(finding.message, "`" + subject + "`", "`" + escaped + "`");
      subject = escaped;
    }
  }
  return findings;
}

std::string indented_lines(const std::string& text) {
  return replace_all(text, "\n", "\n    ");
}

}  // namespace

std::vector<Finding> grouped(const std::vector<Finding>& findings) {
  std::vector<Finding> groups;
  const std::vector<Finding> shown = with_subjects_on_one_line(findings);
  for (const std::vector<FindingRefs>& causes : by_code_and_cause(shown)) {
    std::ranges::move(is_verbose() ? told_in_full(causes) : told_briefly(causes), std::back_inserter(groups));
  }
  return groups;
}

std::string findings_text(const std::vector<Finding>& findings) {
  const std::vector<Finding> groups = grouped(findings);
  const bool notes_can_wait = !is_verbose() && std::ranges::any_of(groups, &Finding::is_error);
  bool is_whole = groups.size() == findings.size();
  std::string text;
  for (const Finding& group : groups) {
    text += fmt::format("  {} [{}] {}\n", severity_name(group.severity()), group.kind().name,
                        indented_lines(group.message));
    if (group.remedy.empty()) continue;
    if (group.is_note() && notes_can_wait) {
      is_whole = false;
    } else {
      text += fmt::format("    {}\n", indented_lines(group.remedy));
    }
  }
  if (!is_whole) text += "  `-v` prints every finding.\n";
  return printable(text);
}

std::string findings_count(const std::vector<Finding>& findings) {
  const auto errors = static_cast<size_t>(std::ranges::count_if(findings, &Finding::is_error));
  const auto notes = static_cast<size_t>(std::ranges::count_if(findings, &Finding::is_note));
  return fmt::format("{}, {}{}", counted(errors, "error", "errors"),
                     counted(findings.size() - errors - notes, "warning", "warnings"),
                     notes == 0 ? "" : ", " + counted(notes, "note", "notes"));
}

std::string_view severity_name(Severity severity) {
  if (severity == Severity::note) return "note";
  return severity == Severity::error ? "error" : "warning";
}

std::string wrapped_names(const std::string& heading, const std::vector<std::string>& names, size_t most_lines) {
  constexpr size_t width = 110;
  std::vector<std::string> lines{heading};
  for (size_t i = 0; i < names.size(); ++i) {
    if (i > 0 && lines.back().size() + names[i].size() > width) {
      if (lines.size() >= most_lines) return fmt::format("{} and {} more", join(lines, "\n"), names.size() - i);
      lines.back() += ",";
      lines.push_back("  " + names[i]);
    } else {
      lines.back() += (i > 0 ? ", " : " ") + names[i];
    }
  }
  return join(lines, "\n");
}

}  // namespace truewheel
