// Whether what a manifest declares is in the wheel, and within reach of the files that open it.
#pragma once

#include "bundler/audit/audit_rules.h"
#include "bundler/audit/finding.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

/// Whether the file's own search path has that installed folder.
bool has_path_to(const Binary& binary, const std::string& folder);

/// Whether a file must be able to open a sibling's library: `needed-by` says so, or it calls `dlopen` and holds the
/// name.
bool opens(const Binary& binary, const SiblingRule& rule);

/// The members that a `[[file]]` table's `dest` covers.
std::vector<const Member*> members_at(const std::string& dest, const WheelContents& wheel);
/// The requested GPU targets that none of `paths` names.
std::vector<std::string> targets_without_kernels(const FileRule& rule, const std::vector<std::string>& paths);

void audit_declarations(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules,
                        Findings& findings);

}  // namespace truewheel
