// Which wheels a hotfix with `--build-tag` starts from.
#pragma once

#include <string>
#include <vector>

#include "remote/index/page.h"

namespace truewheel {

/// Of wheels that differ only in their build tags, the one that installers take while `tag` is not there. So a second
/// run starts from the same wheel as the first. Where only the wheel with `tag` is left, it is that.
/// Refuses a tag that installers would not prefer.
std::vector<ListedFile> wheels_to_outrank(const std::vector<ListedFile>& wheels, const std::string& tag);

}  // namespace truewheel
