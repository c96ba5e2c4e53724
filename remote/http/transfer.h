// One try of one request: the only place that drives libcurl. `http.h` adds the retries.
#pragma once

#include <functional>
#include <string>

#include "remote/http/http.h"

namespace truewheel {

struct Transfer {
  HttpReply reply;      // Without its body.
  std::string failure;  // Why no whole reply came; empty when one did.
  bool worth_retrying = false;
};

/// Takes each piece of the body, with the status and headers that came before it.
using BodyReceiver = std::function<void(const HttpReply&, std::string_view)>;

/// What `receive` or the request's body throws ends the transfer and passes through.
Transfer run_transfer(const HttpRequest& request, const HttpOptions& options, const BodyReceiver& receive);

}  // namespace truewheel
