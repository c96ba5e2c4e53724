// Which files the user wants yanked, or no longer yanked (PEP 592).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "remote/pages/project_text.h"

namespace truewheel {

struct YankRule {
  std::string typed;
  std::string project;
  std::optional<std::string> specifier;  // Without one, `typed` is a glob for file names.
  std::optional<std::string> reason;     // Nothing lifts the yank.
};

/// `typed` is a requirement with versions, or the name of a file, with any globs after the project. Refuses other text.
YankRule parse_yank_rule(const std::string& typed, std::optional<std::string> reason);

/// Returns whether the rule is about this file.
bool apply_yank_rule(const YankRule& rule, ListedFile& file);
/// Applies the rules of the project. One that matches no file is an error.
void apply_yank_rules(const std::vector<YankRule>& rules, const std::string& project, std::vector<PagedFile>& files);

}  // namespace truewheel
