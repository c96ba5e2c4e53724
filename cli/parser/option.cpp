#include "cli/parser/option.h"

#include "base/errors/error.h"
#include "base/text/text.h"

namespace truewheel {

std::vector<std::string> Option::choices() const {
  return split_list(details.choices, " ");
}

const std::vector<std::string>& Arguments::values(const Option& option) const {
  const auto found = given_.find(option.key());
  if (found == given_.end()) fail("internal error: this command has no option `{}`", option.key());
  return found->second;
}

std::optional<std::string> Arguments::operator[](const OptionalValue& option) const {
  if (count(option) == 0) return std::nullopt;
  return values(option).back();
}

std::string Arguments::operator[](const DefaultedValue& option) const {
  return count(option) == 0 ? std::string(option.details.by_default) : values(option).back();
}

std::optional<unsigned> Arguments::operator[](const Number& option) const {
  if (count(option) == 0) return std::nullopt;
  const std::string& text = values(option).back();
  const std::optional<uint64_t> parsed = parse_unsigned(trim(text));
  if (!parsed || *parsed < option.least || *parsed > option.most) {
    refuse("`{}` takes a whole number from {} to {}, not `{}`", option.key(), option.least, option.most, text);
  }
  return static_cast<unsigned>(*parsed);
}

std::vector<Option> concat(const std::vector<std::vector<Option>>& lists) {
  std::vector<Option> options;
  for (const std::vector<Option>& list : lists) options.insert(options.end(), list.begin(), list.end());
  return options;
}

std::vector<Option> under_heading(std::string_view heading, std::vector<Option> options) {
  for (Option& option : options) option.heading = heading;
  return options;
}

}  // namespace truewheel
