#include "bundler/abi/python_exports.h"

#include <algorithm>

#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

bool is_known_to_lack(const Interpreter& python, std::string_view symbol) {
  const auto [oldest, newest] = releases_with_known_exports();
  const bool is_usual_build = !python.abi.ends_with('d') && !python.is_free_threaded();
  if (python.kind != Interpreter::Kind::cpython || !is_usual_build) return false;
  if (python.release < oldest || python.release > newest) return false;
  const std::optional<ReleaseRange> range = releases_exporting(symbol);
  if (range && python.release > range->last) return true;
  return symbol.starts_with("Py") && (!range || python.release < range->first);
}

}  // namespace

PythonExports::PythonExports(const WheelContents& wheel, const Target& target) : target_(target) {
  if (stable_abi_releases(wheel.name).empty()) pythons_ = interpreters_of(wheel);
}

std::optional<std::string> PythonExports::lacking(const std::string& member, std::string_view symbol) {
  const std::vector<const Interpreter*>& pythons = importers_of(member);
  const auto lacks_it = [&](const Interpreter* python) { return is_known_to_lack(*python, symbol); };
  if (pythons.empty() || !std::ranges::all_of(pythons, lacks_it)) return std::nullopt;
  return pythons.front()->label() + (pythons.size() > 1 ? " or later" : "");
}

const std::vector<const Interpreter*>& PythonExports::importers_of(const std::string& member) {
  const auto [known, is_new] = importers_.try_emplace(member);
  if (!is_new) return known->second;
  const std::string name = base_name(member);
  const std::string suffix = name.substr(std::min(name.find('.'), name.size()));
  for (const Interpreter& python : pythons_) {
    if (any_glob_matches(python.suffixes(target_), suffix)) known->second.push_back(&python);
  }
  return known->second;
}

}  // namespace truewheel
