// When to try a request again, and how long to wait first.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "remote/http/http.h"
#include "remote/http/transfer.h"

namespace truewheel {

/// Calls `try_once` until it gets a reply that another try would not improve, or the tries are used up.
/// Returns the last reply, and fails when that is not a whole one.
HttpReply with_retries(const HttpRequest& request, const HttpOptions& options,
                       const std::function<Transfer()>& try_once);

/// Sleeps twice as long for each try that has failed, or as long as the server asked, up to a minute.
void pause_after(unsigned tries, uint64_t asked_seconds = 0);

}  // namespace truewheel
