#include "bundler/size/savings.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/size/breakdown.h"
#include "bundler/size/gpu_savings.h"
#include "formats/python/requirement.h"

namespace truewheel {
namespace {

using MembersBySize = std::vector<const Member*>;

MembersBySize members_where(MembersBySize members, const std::function<bool(const Member&)>& holds) {
  std::erase_if(members, [&](const Member* member) { return !holds(*member); });
  return members;
}

uint64_t download_of_members(const MembersBySize& members) {
  uint64_t bytes = 0;
  for (const Member* member : members) bytes += member->packed_size;
  return bytes;
}

/// "`a`", or "`a` and 4 more".
std::string largest_by_name(const MembersBySize& members) {
  if (members.empty()) return "";
  const std::string name = "`" + on_one_line(members.front()->name) + "`";
  return members.size() == 1 ? name : fmt::format("{} and {} more", name, members.size() - 1);
}

Saving saving_by_leaving_out(std::string_view what, const MembersBySize& members) {
  const uint64_t bytes = download_of_members(members);
  return {bytes, fmt::format("Leaving out {} saves {}: {}.", what, human_size(bytes), largest_by_name(members))};
}

Saving saving_by_stripping(const MembersBySize& members) {
  uint64_t debug = 0;
  uint64_t symbols = 0;
  for (const Member* member : members_where(members, &Member::is_binary)) {
    for (const SizePart& part : member->parts) {
      if (part.kind == SizePart::Kind::debug) debug += part.packed_size;
      if (part.kind == SizePart::Kind::symbols) symbols += part.packed_size;
    }
  }
  const std::string_view what = debug == 0     ? "symbols"
                                : symbols == 0 ? "debug information"
                                               : "debug information and symbols";
  return {
      debug + symbols,
      fmt::format(
          "Removing {} saves {}: on the wheel as it was built, `repair --debug-dir DIR` keeps a copy for debuggers, "
          "and `repair --strip` does not.",
          what, human_size(debug + symbols))};
}

/// What lies outside the loaded segments, but for the padding between them and the section headers.
uint64_t bytes_never_loaded(const ElfFile& elf) {
  constexpr uint64_t header_and_name = 96;
  std::vector<Segment> loaded = elf.segments;
  std::erase_if(loaded, [](const Segment& segment) { return segment.type != PT_LOAD; });
  std::ranges::sort(loaded, {}, &Segment::offset);
  uint64_t bytes = 0;
  uint64_t end = 0;
  for (const Segment& segment : loaded) {
    if (segment.offset > end && segment.offset - end > segment.alignment) bytes += segment.offset - end;
    end = std::max(end, segment.offset + segment.file_size);
  }
  bytes += elf.size - std::min(end, elf.size);
  return bytes - std::min(bytes, elf.section_count * header_and_name);
}

/// For binaries without parts.
Saving saving_by_stripping_unsurveyed(const MembersBySize& members) {
  uint64_t bytes = 0;
  for (const Member* member : members_where(members, &Member::is_binary)) {
    bytes += estimated_download(*member, bytes_never_loaded(*member->elf));
  }
  return {bytes, fmt::format("Roughly {} of the binaries is never loaded, and so is likely debug information or "
                             "symbols: `repair --debug-dir DIR` or `--strip` removes those.",
                             human_size(bytes))};
}

bool is_separate_debug_member(const Member& member) {
  return member.elf && !member.elf->loadable && member.parts.size() == 1 &&
         member.parts.front().kind == SizePart::Kind::debug;
}

/// The name that NVIDIA's distributions of the library start with, or nothing. Also knows hashed names.
std::string_view nvidia_distribution_of(const Member& member) {
  constexpr std::pair<std::string_view, std::string_view> distributions[] = {
      {"libcublas", "nvidia-cublas"},       {"libcublasLt", "nvidia-cublas"},
      {"libcudart", "nvidia-cuda-runtime"}, {"libcudnn", "nvidia-cudnn"},
      {"libcufft", "nvidia-cufft"},         {"libcufile", "nvidia-cufile"},
      {"libcupti", "nvidia-cuda-cupti"},    {"libcurand", "nvidia-curand"},
      {"libcusolver", "nvidia-cusolver"},   {"libcusolverMg", "nvidia-cusolver"},
      {"libcusparse", "nvidia-cusparse"},   {"libcusparseLt", "nvidia-cusparselt"},
      {"libnccl", "nvidia-nccl"},           {"libnvJitLink", "nvidia-nvjitlink"},
      {"libnvjpeg", "nvidia-nvjpeg"},       {"libnvrtc", "nvidia-cuda-nvrtc"},
      {"libnvshmem_host", "nvidia-nvshmem"}};
  if (!member.is_binary()) return {};
  const std::string file = base_name(member.name);
  const std::string stem = file.substr(0, file.find_first_of(".-"));
  if (stem.starts_with("libcudnn_")) return "nvidia-cudnn";
  if (stem.starts_with("libnpp")) return "nvidia-npp";
  for (const auto& [library, distribution] : distributions) {
    if (stem == library) return distribution;
  }
  return {};
}

Saving saving_by_nvidia_wheels(const MembersBySize& libraries) {
  constexpr size_t most_named = 3;
  std::vector<std::string> items;
  for (const Member* library : libraries) {
    items.push_back(fmt::format("{} is in `{}`", name_with_size(base_name(library->name), library->packed_size),
                                nvidia_distribution_of(*library)));
  }
  const uint64_t bytes = download_of_members(libraries);
  return {bytes, fmt::format("Requiring NVIDIA's wheels for your CUDA version, and repairing with `--site-packages`, "
                             "saves {}: {}.",
                             human_size(bytes), shortened_list(items, most_named))};
}

Saving saving_by_one_copy(const MembersBySize& members) {
  std::map<std::tuple<uint64_t, uint32_t, std::string_view>, const Member*> originals;
  MembersBySize copies;
  std::string example;
  for (const Member* member : members) {
    const auto [original, is_new] = originals.try_emplace({member->size, member->crc, member->sha256}, member);
    if (is_new || member->size == 0) continue;
    if (copies.empty()) example = on_one_line(original->second->name);
    copies.push_back(member);
  }
  if (copies.empty()) return {};
  const uint64_t bytes = download_of_members(copies);
  return {bytes, fmt::format("Keeping one copy of each duplicate saves {}: `{}` is the same as `{}`{}.",
                             human_size(bytes), on_one_line(copies.front()->name), example,
                             copies.size() == 1 ? "" : fmt::format(", and {} more", copies.size() - 1))};
}

/// Other files may be stored because they are compressed already, as GPU code often is.
Saving saving_by_deflating(const MembersBySize& members) {
  constexpr uint64_t least_size = 1024;  // Deflate can leave a smaller file as long as it was.
  const MembersBySize stored = members_where(members, [](const Member& member) {
    return member.size >= least_size && member.packed_size >= member.size && !member.gpu &&
           (member.elf || kinds_of(member).front().kind != SizeKind::other);
  });
  const uint64_t bytes = download_of_members(stored);
  return {bytes / 2, fmt::format("Code that is stored without compression takes {}, and deflating it tends to save "
                                 "half or more: {}.",
                                 human_size(bytes), largest_by_name(stored))};
}

bool is_static_library(const Member& member) {
  return kinds_of(member).front().kind == SizeKind::static_libraries;
}

bool is_in_tests_folder(const Member& member) {
  const std::string path = "/" + member.name;
  return has_text(path, "/tests/") || has_text(path, "/test/");
}

}  // namespace

std::vector<Saving> savings_of(const WheelContents& wheel, const Manifest& manifest) {
  const MembersBySize members = largest_members(wheel);
  const bool is_nvidias_own = normal_name(wheel.name.distribution).starts_with("nvidia-");
  const auto is_bundled = [&](const Member& member) {
    return !is_nvidias_own && !nvidia_distribution_of(member).empty();
  };

  std::vector<Saving> savings =
      gpu_savings(members_where(members, std::not_fn(is_bundled)), parse_gpu_lists(manifest.gpu_archs));
  savings.insert(savings.end(),
                 {wheel.surveys.parts ? saving_by_stripping(members) : saving_by_stripping_unsurveyed(members),
                  saving_by_nvidia_wheels(members_where(members, is_bundled)), saving_by_one_copy(members),
                  saving_by_deflating(members),
                  saving_by_leaving_out("separate debug files", members_where(members, is_separate_debug_member)),
                  saving_by_leaving_out("static libraries, if users need not link them,",
                                        members_where(members, is_static_library)),
                  saving_by_leaving_out("tests", members_where(members, is_in_tests_folder))});
  std::erase_if(savings, [](const Saving& saving) { return saving.bytes == 0; });
  std::ranges::stable_sort(savings, std::greater(), &Saving::bytes);
  return savings;
}

}  // namespace truewheel
