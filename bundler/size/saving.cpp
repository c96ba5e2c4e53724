#include "bundler/size/saving.h"

#include <fmt/format.h>

#include <span>

#include "base/text/text.h"

namespace truewheel {

std::string name_with_size(const std::string& name, uint64_t bytes) {
  return fmt::format("`{}` ({})", on_one_line(name), human_size(bytes));
}

}  // namespace truewheel
