#include "bundler/size/saving.h"

#include <fmt/format.h>

#include <span>

#include "base/text/text.h"

namespace truewheel {

std::string shortened_list(const std::vector<std::string>& items, size_t most) {
  if (items.size() <= most) return join(items, ", ");
  return fmt::format("{} and {} more", join(std::span(items).first(most), ", "), items.size() - most);
}

std::string name_with_size(const std::string& name, uint64_t bytes) {
  return fmt::format("`{}` ({})", on_one_line(name), human_size(bytes));
}

}  // namespace truewheel
