// The options with which the `index` commands reach a server and read a package index, and the values made from them.
#pragma once

#include <vector>

#include "cli/parser/command.h"
#include "remote/index/package_index.h"

namespace truewheel {

namespace network_flag {
inline constexpr RequiredValue index_url{
    "-i,--index-url",
    "URL",
    "Read this package index, given as for pip. For a login, write `https://USER:PASSWORD@HOST/PATH`.",
    {.variable = "TRUEWHEEL_INDEX_URL"}};
inline constexpr ValueList requirements{
    "REQUIREMENT",
    "",
    "A project, with or without versions, such as `torch`, `torch==2.14.0` or `torch>=2.13`. Pre-releases match too.",
    {.required = true}};
}  // namespace network_flag

std::vector<Option> network_options();
HttpOptions http_options_from(const Arguments& arguments);

/// `--index-url` and the filters.
std::vector<Option> index_options();
PackageIndex index_from(const Arguments& arguments);
FileFilter filter_from(const Arguments& arguments);

std::vector<Definition> network_variables();

}  // namespace truewheel
