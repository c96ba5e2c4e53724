// Web and e-mail addresses, judged as the libraries that PyPI uses judge them: rfc3986 and email-validator.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace truewheel {

/// Whether the text is an `http` or `https` URL whose port, if it has one, is in range. Nothing else is refused: the
/// library escapes a path, and drops a host that it cannot read, before it judges them.
bool is_web_address(std::string_view text);

/// The address in `a@example.org` or `A Name <a@example.org>`. Nothing for a list, or for a form with comments, groups
/// or routes: Python's strict parser finds no address in most of those, and PyPI then checks none.
std::optional<std::string> single_email_address(std::string_view text);

/// Whether mail could be sent to the address over the Internet. Letters beyond ASCII all pass.
bool is_email_address(std::string_view address);

}  // namespace truewheel
