// Names the packages that have a library or file. Each function prints what it finds, then fails for the rest.
#pragma once

#include <string>
#include <vector>

#include "base/text/output_format.h"
#include "formats/elf/architecture.h"

namespace truewheel {

void print_well_known_packages(const std::vector<std::string>& sonames);

/// `patterns` are globs of RPM capabilities, sonames or paths; `addresses` are those of repositories.
void print_providers(const std::vector<std::string>& patterns, const std::vector<std::string>& addresses,
                     const Architecture& architecture, OutputFormat format);

}  // namespace truewheel
