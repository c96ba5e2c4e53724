// `index publish`.
#pragma once

#include <string>
#include <vector>

#include "remote/publish/destination.h"

namespace truewheel {

/// Publishes every wheel to every store. Nothing is sent if any object would be replaced without `overwrite`, or if a
/// wheel fails a check that is fatal.
void publish_wheels(const std::vector<std::string>& paths, const std::vector<Store>& stores,
                    const PublishOptions& options, const PublishCheck& check);

}  // namespace truewheel
