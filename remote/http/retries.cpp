#include "remote/http/retries.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/text/text.h"

namespace truewheel {

HttpReply with_retries(const HttpRequest& request, const HttpOptions& options,
                       const std::function<Transfer()>& try_once) {
  constexpr std::array passing_statuses{408, 429, 500, 502, 503, 504};
  for (unsigned tries = 1;; ++tries) {
    Transfer transfer = with_context(request.shown(), try_once);
    HttpReply& reply = transfer.reply;
    const bool replied = transfer.failure.empty();
    if (replied && request.find_fault) reply.fault = request.find_fault(reply);
    const std::string outcome = replied ? reply.outcome() : transfer.failure;
    log_debug("{}: {}", request.shown(), outcome);
    const bool may_pass =
        replied ? !reply.fault.empty() || contains(passing_statuses, reply.status) : transfer.worth_retrying;
    if (!may_pass || tries > options.retries) {
      if (replied) return std::move(reply);
      fail("{}: {}{}", request.shown(), outcome, tries > 1 ? fmt::format(" ({} tries)", tries) : "");
    }
    log_warning("{}: {}; trying again", request.shown(), outcome);
    pause_after(tries, parse_unsigned(reply.header("retry-after")).value_or(0));
  }
}

void pause_after(unsigned tries, uint64_t asked_seconds) {
  constexpr uint64_t first_ms = 250;
  constexpr uint64_t longest_ms = 60'000;
  const uint64_t pause = std::max(first_ms << std::min(tries - 1, 16U), std::min(asked_seconds, longest_ms) * 1000);
  std::this_thread::sleep_for(std::chrono::milliseconds(std::min(pause, longest_ms)));
}

}  // namespace truewheel
