// The parts of `truewheel sdk`.
#pragma once

#include "sdk/install/sdk.h"
#include "cli/parser/command.h"

namespace truewheel {

/// The machine that a build is for.
struct BuildTarget {
  const Architecture& architecture;
  SystemLibraries system;
};

std::vector<Option> build_target_options();
BuildTarget build_target(const Arguments& arguments);

/// `home` is where `sdk.home` was laid out, or "".
std::string sdk_summary(const Sdk& sdk, const std::string& home);
std::string sdk_json(const Sdk& sdk, const std::string& home);
/// As words for a shell, escaped as pkg-config escapes them.
std::string sdk_compile_flags(const Sdk& sdk);
std::string sdk_link_flags(const Sdk& sdk, const std::string& home);

Command sdk_library_command();
Command sdk_file_command();
Command sdk_order_command();
Command sdk_placed_command();

}  // namespace truewheel
