#pragma once

#include <string>
#include <vector>

#include "remote/rpm/lock_file.h"
#include "remote/sysroot/repositories.h"

namespace truewheel {

/// Fails, with every problem, unless all that the request needs is there.
std::vector<LockedPackage> resolve_request(Repositories& repositories, const PackageRequest& request,
                                           const Architecture& architecture);

/// Fails unless `folder` is absent or empty.
void require_vacant(const std::string& folder);

/// Fills a vacant folder, or on any error leaves it as it was.
void unpack_packages(const Repositories& repositories, const std::vector<LockedPackage>& packages,
                     const std::string& folder);

}  // namespace truewheel
