#include "sdk/text_order/order_files.h"

#include <algorithm>
#include <unordered_map>

#include "base/log/log.h"
#include "base/system/scratch.h"
#include "base/system/text_file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "sdk/text_order/link_map.h"

namespace truewheel {
namespace {

constexpr uint64_t max_link_map_size = uint64_t{4} << 30;
constexpr uint64_t large_page_size = 64 * 1024;

std::vector<ListedFunction> read_function_list(const std::string& path) {
  const std::string text = read_text_file(path);
  return with_context(path, [&] { return parse_function_list(text); });
}

void judge_share_placed(const std::string& list, size_t placed, size_t listed, double least_share) {
  const double share = static_cast<double>(placed) / static_cast<double>(listed);
  const auto finding = [&](std::string_view bound) {
    return fmt::format(
        "only {} of the {} functions in `{}` {} placed ({}%), which is under {}. The list may be stale: make it again "
        "with `truewheel sdk hot-symbols`. `truewheel -v sdk placed` names the others.",
        placed, listed, list, placed == 1 ? "was" : "were", 100 * placed / listed, bound);
  };
  if (share < least_share - 1e-12) fail("{}", finding(fmt::format("the least share of {:g}%", 100 * least_share)));
  if (share < 0.5) log_warning("{}", finding("half"));
}

}  // namespace

void write_ordering_file(const std::string& list, Linker linker, const std::optional<std::string>& output) {
  const std::vector<ListedFunction> functions = read_function_list(list);
  if (!output) {
    stream_ordering_file(functions, linker, print_data);
    return;
  }
  if (same_file(*output, list)) refuse("`{}` is the list itself; name another output", *output);
  PendingFile pending(*output);
  stream_ordering_file(functions, linker, [&](std::string_view piece) { pending.file().append(piece); });
  if (!is_file(*output) || !same_bytes(File::open(*output), pending.file())) pending.commit();
}

void report_placement(const std::string& list, const std::vector<std::string>& maps, double least_share) {
  const std::vector<ListedFunction> functions = read_function_list(list);
  size_t total = 0;
  std::unordered_map<std::string, size_t> absences;
  for (const std::string& map : maps) {
    const std::string name = base_name(map.ends_with(".map") ? map.substr(0, map.size() - 4) : map);
    const Placement placement = measure_placement(functions, read_file(map, max_link_map_size));
    std::string line = fmt::format("{}: placed {} of {} listed functions", name, placement.placed, functions.size());
    if (placement.placed > 0) {
      const uint64_t pages = (placement.end - 1) / large_page_size - placement.start / large_page_size + 1;
      line += fmt::format(", spanning {} of 64 KiB", counted(pages, "page", "pages"));
    }
    print_data(printable(line) + "\n");
    if (placement.misplaced > 0) {
      log_warning("{}: {} more linked out of the list's order", name, counted(placement.misplaced, "was", "were"));
    }
    for (const std::string& function : placement.absent) {
      log_debug("{}: not placed: {}", name, function);
      ++absences[function];
    }
    total += placement.placed;
  }
  if (total == 0) {
    fail(
        "none of the functions listed in `{}` was placed. The list must hold symbols as `nm` prints them, from a build "
        "by the same compiler, and their code must be compiled with `-ffunction-sections`.",
        list);
  }
  // One list may serve several targets, and an inline function may be in each of them.
  const auto in_none = std::ranges::count(absences, maps.size(), [](const auto& entry) { return entry.second; });
  judge_share_placed(list, std::min(total, functions.size() - static_cast<size_t>(in_none)), functions.size(),
                     least_share);
}

}  // namespace truewheel
