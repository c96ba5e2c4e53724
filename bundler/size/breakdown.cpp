#include "bundler/size/breakdown.h"

#include <algorithm>
#include <functional>
#include <map>

namespace truewheel {
namespace {

struct SizeKindNames {
  std::string_view key;
  std::string_view label;
};

/// In the order of `SizeKind`.
constexpr SizeKindNames size_kind_names[] = {{"code", "code"},
                                             {"gpu", "GPU code"},
                                             {"debug", "debug information"},
                                             {"symbols", "symbols"},
                                             {"data", "data in binaries"},
                                             {"python", "Python source"},
                                             {"headers", "headers"},
                                             {"static-libraries", "static libraries"},
                                             {"other", "other files"},
                                             {"archive", "archive overhead"}};

SizeKind size_kind_of_part(const SizePart& part) {
  switch (part.kind) {
    case SizePart::Kind::code:
      return SizeKind::code;
    case SizePart::Kind::gpu:
      return SizeKind::gpu;
    case SizePart::Kind::debug:
      return SizeKind::debug;
    case SizePart::Kind::symbols:
      return SizeKind::symbols;
    case SizePart::Kind::data:
      break;
  }
  return SizeKind::data;
}

SizeKind size_kind_of_name(std::string_view name) {
  const auto ends_with_any = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
  };
  if (ends_with_any({".py", ".pyi"})) return SizeKind::python;
  if (ends_with_any({".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".ipp"})) return SizeKind::headers;
  return name.ends_with(".a") ? SizeKind::static_libraries : SizeKind::other;
}

/// One entry for each kind and target, the largest first.
std::vector<KindBytes> summed_kinds(const std::vector<KindBytes>& kinds) {
  std::map<std::pair<SizeKind, std::string>, Bytes> sums;
  for (const KindBytes& each : kinds) sums[{each.kind, each.target}] += each.bytes;
  std::vector<KindBytes> summed;
  summed.reserve(sums.size());
  for (const auto& [key, bytes] : sums) summed.push_back({key.first, key.second, bytes});
  std::ranges::stable_sort(summed, std::greater(), [](const KindBytes& each) { return each.bytes.download; });
  return summed;
}

}  // namespace

std::string_view kind_key(SizeKind kind) {
  return size_kind_names[static_cast<size_t>(kind)].key;
}

std::string_view kind_label(SizeKind kind) {
  return size_kind_names[static_cast<size_t>(kind)].label;
}

std::vector<KindBytes> kinds_of(const Member& member) {
  if (member.parts.empty()) return {{size_kind_of_name(member.name), "", bytes_of(member)}};
  std::vector<KindBytes> kinds;
  kinds.reserve(member.parts.size());
  for (const SizePart& part : member.parts) {
    kinds.push_back({size_kind_of_part(part), part.target, {part.packed_size, part.size}});
  }
  return summed_kinds(kinds);
}

std::vector<KindBytes> kinds_of(const WheelContents& wheel) {
  std::vector<KindBytes> kinds;
  uint64_t overhead = wheel.archive.size;
  for (const Member& member : wheel.members) {
    std::ranges::move(kinds_of(member), std::back_inserter(kinds));
    overhead -= std::min(overhead, member.packed_size);
  }
  kinds.push_back({SizeKind::archive, "", {.download = overhead}});
  return summed_kinds(kinds);
}

std::vector<KindBytes> with_targets_summed(std::vector<KindBytes> kinds) {
  for (KindBytes& each : kinds) each.target.clear();
  return summed_kinds(kinds);
}

std::vector<const Member*> largest_members(const WheelContents& wheel) {
  std::vector<const Member*> members;
  members.reserve(wheel.members.size());
  for (const Member& member : wheel.members) members.push_back(&member);
  std::ranges::stable_sort(members, std::greater(), &Member::packed_size);
  return members;
}

Bytes bytes_of(const WheelContents& wheel) {
  Bytes bytes{.download = wheel.archive.size};
  for (const Member& member : wheel.members) bytes.unpacked += member.size;
  return bytes;
}

uint64_t estimated_download(const Member& member, uint64_t unpacked) {
  const double share = static_cast<double>(unpacked) / static_cast<double>(member.size + 1);
  return static_cast<uint64_t>(std::min(share, 1.0) * static_cast<double>(member.packed_size));
}

double percent_of(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace truewheel
