// Whether binaries earn platform tags just as they are, with nothing bundled and nothing edited.
#pragma once

#include <string>
#include <vector>

#include "bundler/manifest/manifest_reader.h"

namespace truewheel {

struct TagRules {
  const std::vector<std::string>& platforms;
  const ManifestSources& declarations;
  bool check_isa;
};

/// The tags in `--plat` values, which may be joined by `.` as in a file name. Refuses any but Linux tags and `any`.
std::vector<std::string> parse_platforms(const std::vector<std::string>& values);
/// Gives the wheel's architecture to the tags that name none.
std::vector<std::string> complete_platforms(const std::vector<std::string>& platforms, const WheelContents& wheel);

/// Refuses, with every reason, unless all the binaries fit every tag and need nothing from outside that it lacks.
void require_earned_platforms(const WheelContents& wheel, const TagRules& rules);

/// The same for the one library `member`, which must also find what it needs by its own search path.
/// `wheel` need hold ELF facts only for that library and the members it names.
void require_library_fits(const WheelContents& wheel, const std::string& member, const TagRules& rules);

}  // namespace truewheel
