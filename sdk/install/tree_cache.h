// Link trees in the user's cache. A tree is named by a hash of all that it holds, so it never changes under a compiler
// that is reading it, and a build tool that remembers its path rebuilds when the wheels change.
#pragma once

#include "sdk/install/link_tree.h"

namespace truewheel {

/// The path of `tree`, such as `~/.cache/truewheel/cuda-13.2-5f0c1b7e9a3d2c48` for the label `cuda-13.2`. Any number of
/// processes may call it at once. A tree from which something was removed is mended.
std::string cache_link_tree(const LinkTree& tree, const std::string& label);

}  // namespace truewheel
