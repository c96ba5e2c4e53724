#include "bundler/plan/kept_declarations.h"

#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {

Manifest declarations_to_keep(const Manifest& manifest, const Declared& declared, const Resolution& resolution,
                              const ExtraLinksByBinary& links) {
  Manifest kept = manifest;
  const auto kept_rule = [&](const LibraryRule* rule) -> LibraryRule& {
    return kept.libraries[static_cast<size_t>(rule - manifest.libraries.data())];
  };
  for (const Binary* binary : resolution.binaries) {
    if (binary->declaration != nullptr) kept_rule(binary->declaration).member = binary->member;
  }
  for (const LibraryRule* rule : declared.absent) kept_rule(rule).member.clear();
  for (LibraryRule& rule : kept.libraries) rule.injected = false;  // Every file that opens it now has a path to it.

  for (size_t i = 0; i < kept.files.size(); ++i) {
    const std::set<std::string>& members = declared.file_members.at(&manifest.files[i]);
    kept.files[i].members.assign(members.begin(), members.end());
  }
  // A pattern that names a path of this machine is kept as the names that it matched.
  std::erase_if(kept.exclude, [](const Pattern& pattern) { return has_text(pattern.glob, "/"); });
  for (const auto& [glob, names] : resolution.excluded) {
    for (const std::string& name : names) {
      if (matching_pattern(kept.exclude, name) == nullptr) kept.exclude.push_back({name});
    }
  }
  kept.fixed_folders.clear();
  for (const auto& [binary, extra] : links) {
    for (const std::string& entry : extra.fixed_folders) add_unique(kept.fixed_folders, normal_path(entry));
  }
  return kept;
}

}  // namespace truewheel
