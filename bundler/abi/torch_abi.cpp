#include "bundler/abi/torch_abi.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/special_libraries.h"

namespace truewheel {
namespace {

/// Whether a mangled name has a name in the top-level namespace `space`, which is given with its length: `3c10`.
bool mentions_namespace(std::string_view mangled, std::string_view space) {
  for (size_t at = mangled.find(space); at != std::string_view::npos; at = mangled.find(space, at + 1)) {
    const size_t opener = at == 0 ? std::string_view::npos : mangled.find_last_not_of("KRO", at - 1);
    if (opener == std::string_view::npos || mangled[opener] != 'N') continue;
    const std::string_view inner = mangled.substr(at + space.size());
    if (!inner.starts_with("6stable") && !inner.starts_with("10headeronly")) return true;
  }
  return false;
}

/// Others may have a namespace `at` too, so it counts only in a file that links torch.
bool is_unstable_torch_symbol(std::string_view name, bool links_torch) {
  if (!name.starts_with("_Z")) return links_torch && name.starts_with("THP");
  const auto is_mentioned = [&](std::string_view space) { return mentions_namespace(name, space); };
  constexpr std::string_view own[] = {"3c10", "4c10d", "5torch"};
  constexpr std::string_view common[] = {"2at", "6caffe2"};
  return std::ranges::any_of(own, is_mentioned) || (links_torch && std::ranges::any_of(common, is_mentioned));
}

bool is_stable_torch_symbol(std::string_view name, bool links_torch) {
  return name.starts_with("aoti_torch_") ||
         (name.starts_with("torch_") && (links_torch || stable_since(StableAbi::torch, name)));
}

bool some_member_defines(const Resolution& resolution, const std::string& symbol) {
  return std::ranges::any_of(resolution.binaries, [&](const Binary* binary) {
    return binary->is_member() && !binary->elf->exports.named(symbol).empty();
  });
}

}  // namespace

TorchUse torch_use_of(const Resolution& resolution) {
  const auto is_torchs_core = [](const Binary* binary) {
    return binary->is_member() && any_glob_matches({"libc10.*", "libc10-*"}, base_name(binary->member));
  };
  TorchUse use;
  if (std::ranges::any_of(resolution.binaries, is_torchs_core)) return use;

  std::optional<MinorRelease> least;
  for (const Binary* binary : resolution.binaries) {
    if (!binary->is_member()) continue;
    const bool links_torch = std::ranges::any_of(binary->elf->needed, is_torch_library);
    for (const Import& import : binary->elf->imports) {
      if (!import.is_required()) continue;
      const bool is_stable = is_stable_torch_symbol(import.name, links_torch);
      if (!is_stable && !is_unstable_torch_symbol(import.name, links_torch)) continue;
      if (some_member_defines(resolution, import.name)) continue;
      if (!is_stable) {
        use.unstable.push_back({binary, import.name});
        continue;
      }
      const std::optional<MinorRelease> since = stable_since(StableAbi::torch, import.name);
      if (!since) add_unique(use.unlisted, import.name);
      least = std::max(least.value_or(MinorRelease()), since.value_or(newest_known(StableAbi::torch)));
    }
  }
  if (least) use.least_release = least->text();
  return use;
}

std::string torch_abi_line(const Resolution& resolution) {
  const TorchUse use = torch_use_of(resolution);
  if (!use.is_used()) return "";
  if (!use.is_stable()) {
    return fmt::format("It uses torch's unstable C++ ABI ({}), so it is tied to the torch that it was built against.",
                       counted(use.unstable.size(), "import", "imports"));
  }
  if (!use.unlisted.empty()) {
    return fmt::format("It uses only torch's stable ABI, and `{}` needs a torch newer than {}.", use.unlisted.front(),
                       use.least_release);
  }
  return fmt::format("It uses only torch's stable ABI, and its imports need torch {} or later.", use.least_release);
}

}  // namespace truewheel
