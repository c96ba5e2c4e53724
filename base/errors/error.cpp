#include "base/errors/error.h"

#include <cerrno>
#include <system_error>

#include "base/text/text.h"

namespace truewheel {

void fail_errno(const std::string& what) {
  fail("{}: {}", what, std::generic_category().message(errno));
}

void Problems::raise_if_any(ExitStatus status) const {
  if (messages_.empty()) return;
  if (messages_.size() == 1) throw Error(messages_.front(), status);
  std::string text = fmt::format("{} problems", messages_.size());
  for (const std::string& message : messages_) text += "\n- " + replace_all(message, "\n", "\n  ");
  throw Error(text, status);
}

}  // namespace truewheel
