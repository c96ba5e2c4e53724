#include "bundler/audit/regression_names.h"

#include <algorithm>
#include <unordered_set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/size/breakdown.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

constexpr size_t by_folder_and_family = 1;
constexpr size_t by_family_alone = 3;

bool is_hash_or_version(std::string_view piece) {
  return piece.find_first_not_of("0123456789_") == std::string_view::npos || (piece.size() == 8 && is_hex_word(piece));
}

std::array<std::string, 4> likenesses_of(const Member& member) {
  const std::string path = installed_path(member.name);
  // The mark keeps a program `tool` from being like a text file `tool`.
  const std::string family = member.is_binary() ? library_family(path) + ".so" : base_name(path);
  const std::string placed = join_path(folder_of(path), family);
  std::string numberless = placed;
  std::erase_if(numberless, [](char letter) { return letter == '.' || (letter >= '0' && letter <= '9'); });
  return {path, placed, numberless, family};
}

}  // namespace

std::string library_family(std::string_view path) {
  std::string family = stem_of(path);
  for (size_t dash = family.rfind('-'); dash != std::string::npos && dash > 0; dash = family.rfind('-')) {
    if (!is_hash_or_version(std::string_view(family).substr(dash + 1))) break;
    family.resize(dash);
  }
  constexpr std::string_view openblas_mark = "p-r0";  // The real file of `libopenblas.so.0` is `libopenblasp-r0.3.so`.
  if (family.ends_with(openblas_mark)) family.resize(family.size() - openblas_mark.size());
  return family;
}

bool looks_grafted(const std::string& member) {
  constexpr size_t hash_size = 8;
  const std::string stem = stem_of(member);
  const size_t dash = stem.rfind('-');
  const std::string last_piece = dash == std::string::npos ? "" : stem.substr(dash + 1);
  return folder_of(member).ends_with(".libs") || (last_piece.size() == hash_size && is_hash_or_version(last_piece));
}

Counterparts::Counterparts(const WheelContents& from, const WheelContents& to) {
  std::unordered_set<std::string> staying;
  for (const Member& member : from.members) staying.insert(likenesses_of(member)[by_folder_and_family]);
  for (const Member* member : largest_members(to)) {
    const std::array<std::string, 4> likenesses = likenesses_of(*member);
    for (size_t i = 0; i < likenesses.size(); ++i) {
      if (i == by_family_alone && staying.contains(likenesses[by_folder_and_family])) continue;
      by_likeness_[i][likenesses[i]].push_back(member);
    }
  }
}

std::span<const Member* const> Counterparts::of(const Member& member) const {
  const std::array<std::string, 4> likenesses = likenesses_of(member);
  for (size_t i = 0; i < likenesses.size(); ++i) {
    const auto found = by_likeness_[i].find(likenesses[i]);
    if (found != by_likeness_[i].end()) return found->second;
  }
  return {};
}

}  // namespace truewheel
