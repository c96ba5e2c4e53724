// Adds a library to a finished wheel, unedited, under each name by which something may ask for it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bundler/manifest/manifest_reader.h"
#include "bundler/plan/source_files.h"
#include "bundler/plan/text_edits.h"

namespace truewheel {

struct Injection {
  std::string source;  // A real path.
  std::shared_ptr<const ElfFile> elf;
  std::vector<std::string> members;  // Under the soname first, then the aliases.
};

/// Refuses a file that is not a library or has another soname, and names that would leave the folder `dest`.
Injection read_injection(const std::string& path, const std::string& dest, const std::optional<std::string>& soname,
                         const std::vector<std::string>& aliases);

/// Plans the names that the wheel lacks, with their SBOM entries, licences and declaration. `platforms` are the tags of
/// the output, and `declarations` say what the library takes from outside the wheel.
void plan_injection(const EditedWheel& wheel, const Injection& injection, const std::vector<std::string>& platforms,
                    const ManifestSources& declarations, SourceFiles& sources, Plan& plan);

}  // namespace truewheel
