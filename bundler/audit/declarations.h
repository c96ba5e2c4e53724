// Whether what a manifest declares is in the wheel, and within reach of the files that open it.
#pragma once

#include "bundler/audit/audit_rules.h"
#include "bundler/audit/finding.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

/// The member that meets a declaration: where truewheel.json says, else the declared place, else any library of that
/// name.
const Member* member_for(const LibraryRule& rule, const WheelContents& wheel, const std::string& lib_dir);

/// Whether the file's own search path has that installed folder.
bool has_path_to(const Binary& binary, const std::string& folder);

/// Whether `binary` is the declared library at `member`, or one of its aliases.
bool is_copy_of(const Binary& binary, const LibraryRule& rule, const std::string& member);

/// Whether a file must be able to open the library: `needed-by` says so, or it calls `dlopen` and holds the name.
bool opens(const Binary& binary, const LibraryRule& rule);
bool opens(const Binary& binary, const SiblingRule& rule);

/// The members that a `[[file]]` table's `dest` covers.
std::vector<const Member*> members_at(const std::string& dest, const WheelContents& wheel);
/// The requested GPU targets that none of `paths` names.
std::vector<std::string> targets_without_kernels(const FileRule& rule, const std::vector<std::string>& paths);

void audit_declarations(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules,
                        Findings& findings);

/// Whether the wheel requires each sibling that it needs, and an installed one has the libraries.
void audit_siblings(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules,
                    Findings& findings);

}  // namespace truewheel
