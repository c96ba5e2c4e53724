// Targets fall into three groups, and those of the first two can all be dropped together. With 8.0 and 8.6 promised:
//
//   sm_75    not promised    no promised GPU depends on it
//   sm_86    covered         wherever it is there is also `sm_80`, which runs on its GPUs
//   sm_80    needed
#include "bundler/size/gpu_savings.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "base/text/text.h"
#include "bundler/gpu/compatibility.h"
#include "bundler/size/breakdown.h"

namespace truewheel {
namespace {

struct TargetCost {
  GpuTarget target;
  Bytes bytes;
  std::vector<const KernelSet*> sets;  // Those that have it.
  bool is_in_loose_file = false;       // Its package picks such a file by name, so no other can stand in for it.
  const TargetCost* cover = nullptr;
};

std::map<GpuTarget, Bytes> target_bytes_in(const Member& member) {
  std::map<GpuTarget, Bytes> sums;
  for (const GpuImage& image : member.gpu->images) sums[image.target].unpacked += image.size;
  for (auto& [target, bytes] : sums) {
    if (member.parts.empty()) {
      bytes.download = estimated_download(member, bytes.unpacked);
    } else if (const auto part = std::ranges::find(member.parts, target.name(), &SizePart::target);
               part != member.parts.end()) {
      bytes = {part->packed_size, part->size};
    }
  }
  return sums;
}

std::map<GpuTarget, TargetCost> target_costs(const std::vector<const Member*>& members) {
  std::map<GpuTarget, TargetCost> costs;
  for (const Member* member : members) {
    for (const auto& [target, bytes] : target_bytes_in(*member)) {
      TargetCost& cost = costs[target];
      cost.target = target;
      cost.bytes += bytes;
      cost.is_in_loose_file = cost.is_in_loose_file || member->gpu->is_loose;
      for (const KernelSet& set : member->gpu->sets) {
        if (set.has_kernels && contains(set.targets, target)) cost.sets.push_back(&set);
      }
    }
  }
  return costs;
}

bool is_named_by_promise(const GpuTarget& target, const std::vector<Gpu>& promised) {
  const Gpu own = gpu_of(target);
  return std::ranges::any_of(promised, [&](const Gpu& gpu) {
    return gpu.capability == own.capability && gpu.and_later == own.and_later && gpu.processor == own.processor;
  });
}

/// Whether a promise names it, or a promised GPU would have less to run with only the targets that promises name.
bool keeps_a_promise(const TargetCost& cost, const std::vector<Gpu>& promised) {
  std::vector<Gpu> served = promised;
  std::erase_if(served, [&](const Gpu& gpu) { return !serves(cost.target, gpu); });
  if (served.empty()) return false;
  if (is_named_by_promise(cost.target, served)) return true;
  return std::ranges::any_of(cost.sets, [&](const KernelSet* set) {
    std::vector<GpuTarget> named = set->targets;
    std::erase_if(named, [&](const GpuTarget& other) { return !is_named_by_promise(other, promised); });
    return std::ranges::any_of(served, [&](const Gpu& gpu) { return gpu_fit(named, gpu) != GpuFit::runs; });
  });
}

/// Code that the driver must first compile is no cover, and `sm_90a` has instructions that no other target has.
bool is_covered_by(const TargetCost& cost, const GpuTarget& other) {
  const bool is_machine_code = other.kind == GpuTarget::Kind::cubin || other.processor.starts_with("gfx");
  return is_machine_code && cost.target.kind == other.kind && cost.target.suffix == 0 && !cost.is_in_loose_file &&
         gpu_fit({other}, gpu_of(cost.target)) == GpuFit::runs &&
         std::ranges::all_of(cost.sets, [&](const KernelSet* set) { return contains(set->targets, other); });
}

uint64_t download_of_targets(const std::vector<const TargetCost*>& costs) {
  uint64_t bytes = 0;
  for (const TargetCost* cost : costs) bytes += cost->bytes.download;
  return bytes;
}

std::string target_cost_list(std::vector<const TargetCost*> costs) {
  constexpr size_t most_named = 6;
  std::ranges::stable_sort(costs, std::greater(), [](const TargetCost* cost) { return cost->bytes.download; });
  std::vector<std::string> items;
  for (const TargetCost* cost : costs) {
    items.push_back(name_with_size(cost->target.name(), cost->bytes.download));
    if (cost->cover != nullptr) items.back() += fmt::format(" by `{}`", on_one_line(cost->cover->target.name()));
  }
  return shortened_list(items, most_named);
}

void add_target_savings(const std::vector<const Member*>& members, const std::vector<Gpu>& promised,
                        std::vector<Saving>& savings) {
  std::map<GpuTarget, TargetCost> costs = target_costs(members);
  std::vector<const TargetCost*> unpromised;
  std::vector<const TargetCost*> covered;
  std::vector<const TargetCost*> needed;
  for (auto& entry : costs) {  // A target sorts after those that can cover it.
    TargetCost& cost = entry.second;
    const auto cover =
        std::ranges::find_if(needed, [&](const TargetCost* other) { return is_covered_by(cost, other->target); });
    if (!promised.empty() && !keeps_a_promise(cost, promised)) {
      unpromised.push_back(&cost);
    } else if (cover != needed.end()) {
      cost.cover = *cover;
      covered.push_back(&cost);
    } else {
      needed.push_back(&cost);
    }
  }

  const bool is_estimate = std::ranges::any_of(members, [](const Member* member) { return member->parts.empty(); });
  const auto add = [&](uint64_t bytes, std::string_view how_much, std::string_view what, const std::string& list) {
    savings.push_back({bytes, fmt::format("{} saves {}{}{}: {}.", what, how_much, is_estimate ? "roughly " : "",
                                          human_size(bytes), list)});
  };
  add(download_of_targets(unpromised), "", "Dropping the GPU targets that are not promised",
      target_cost_list(unpromised));
  add(download_of_targets(covered), "", "Dropping the GPU targets that are covered by another, which may be slower,",
      target_cost_list(covered));
  if (needed.size() < 2) return;
  const auto download = [](const TargetCost* cost) { return cost->bytes.download; };
  add(download(std::ranges::max(needed, {}, download)), "up to ",
      promised.empty() ? "Dropping a GPU target, if you can give up its GPUs," : "Giving up a promised GPU",
      target_cost_list(needed));
}

/// Deflate halves a plain cubin at least, and does far less for one that nvcc has compressed. It looks back only
/// 32 KiB, so nvcc's best mode does better still. These are the downloads of two libraries' cubins for `sm_80` and
/// `sm_90`, packed again by CUDA 13.0's `fatbinary` and then by zlib. The smaller saving is the basis of the fifth.
///
///                                     plain     `speed` (LZ4)   `size` (zstd)
///   torchvision 0.23.0                368 kB    389 kB          282 kB
///   bitsandbytes 0.51.0, CUDA 12.8    806 kB    774 kB          412 kB
void add_compression_saving(const std::vector<const Member*>& members, std::vector<Saving>& savings) {
  uint64_t plain = 0;
  for (const Member* member : members) {
    if (member->parts.empty() || member->gpu->is_loose) continue;
    Bytes cubins;
    for (const auto& [target, bytes] : target_bytes_in(*member)) {
      if (target.kind == GpuTarget::Kind::cubin) cubins += bytes;
    }
    if (cubins.download < cubins.unpacked / 2) plain += cubins.download;
  }
  savings.push_back(
      {plain / 5, fmt::format("Cubins that nvcc did not compress take {}. `-Xfatbin=-compress-all "
                              "--compress-mode=size` tends to save a fifth or more, and needs driver 550.",
                              human_size(plain))});
}

}  // namespace

std::vector<Saving> gpu_savings(const std::vector<const Member*>& members, const std::vector<Gpu>& promised) {
  std::vector<const Member*> with_code = members;
  std::erase_if(with_code, [](const Member* member) { return !member->gpu; });
  std::vector<Saving> savings;
  add_target_savings(with_code, promised, savings);
  add_compression_saving(with_code, savings);
  return savings;
}

}  // namespace truewheel
