// A folder of symlinks and a few generated files. It gives wheels, which can hold no links and are scattered over
// site-packages, the shape of a native install without changing them.
#pragma once

#include <map>
#include <string>

namespace truewheel {

/// Keys are paths relative to the tree.
struct LinkTree {
  std::map<std::string, std::string> links;  // To their targets.
  std::map<std::string, std::string> files;  // To their contents.
};

/// Whether `write_link_tree` made this folder.
bool is_link_tree(const std::string& folder);

/// Makes `folder` hold `tree`. What is already right is not touched, so a build that uses it stays up to date.
/// Only what an earlier call made is ever removed, and any other folder that is not empty is refused.
void write_link_tree(const LinkTree& tree, const std::string& folder);

}  // namespace truewheel
