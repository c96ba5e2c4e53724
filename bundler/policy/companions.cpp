#include "bundler/policy/companions.h"

#include <map>
#include <span>

#include "base/text/text.h"
#include "bundler/policy/library_names.h"

namespace truewheel {
namespace {

struct CompanionRow {
  std::string library;
  Companion companion;
};

std::vector<CompanionRow> read_companion_rows() {
  const std::map<std::string_view, std::string_view> texts{
#include "embedded/policies.inc"
  };
  const std::map<std::string, Companion::Rule> rules{
      {"always", Companion::Rule::always}, {"present", Companion::Rule::present}, {"named", Companion::Rule::named}};
  std::vector<CompanionRow> rows;
  for (const std::string_view line : split_lines(texts.at("companions"))) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string> words = split_list(line, " ");
    for (const std::string& glob : std::span(words).subspan(2)) rows.push_back({words[0], {glob, rules.at(words[1])}});
  }
  return rows;
}

}  // namespace

std::vector<Companion> companions_of(const std::string& soname) {
  static const std::vector<CompanionRow> rows = read_companion_rows();
  const std::string name = name_without_hashes(soname) + ".";
  const std::string version = version_in_name(soname);
  const std::string major = version.substr(0, version.find_first_not_of("0123456789"));
  std::vector<Companion> companions;
  for (const CompanionRow& row : rows) {
    if (!name.starts_with(row.library) || name[row.library.size()] != '.') continue;
    companions.push_back({replace_all(row.companion.glob, "{major}", major.empty() ? "*" : major), row.companion.rule});
  }
  return companions;
}

}  // namespace truewheel
