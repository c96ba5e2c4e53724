// The manifests that ship with truewheel. They are the files in profiles/, compiled in.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace truewheel {

/// Name and text of each shipped profile.
const std::map<std::string, std::string_view>& profiles();
/// Refuses an unknown name.
std::string_view profile_text(const std::string& name);

/// Each profile's name and purpose, one to a line.
std::string profile_list();

/// The profile for the variables that PyTorch's `repair_wheel.py` reads.
std::string profile_from_environment();

}  // namespace truewheel
