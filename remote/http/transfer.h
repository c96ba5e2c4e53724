// One try of one request: the only place that drives libcurl. `retries.h` adds the retries.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "remote/http/http.h"

namespace truewheel {

struct Transfer {
  HttpReply reply;      // Without its body.
  std::string failure;  // Why no whole reply came; empty when one did.
  bool worth_retrying = false;

  void fail_for_now(std::string reason) {
    failure = std::move(reason);
    worth_retrying = true;
  }
};

/// Takes each piece of the body, still compressed, with the status and headers that came before it.
/// Returning false ends the transfer as a failure.
using BodyReceiver = std::function<bool(const HttpReply&, std::string_view)>;

/// What `receive` or the request's body throws ends the transfer and passes through.
Transfer run_transfer(const HttpRequest& request, const HttpOptions& options, const BodyReceiver& receive);

}  // namespace truewheel
