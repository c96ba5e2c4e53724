// What users type as promises: lists of GPUs, and sizes.
// What is printed must read back.
#include "base/sizes/sizes.h"
#include "bundler/gpu/compatibility.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {

void fuzz(std::string_view input) {
  if (const std::optional<uint64_t> size = unless_refused([&] { return parse_size(input); })) {
    require(parse_size(std::to_string(*size)) == *size, "a size reads back from its bytes");
  }
  const std::optional<std::vector<Gpu>> gpus = unless_refused([&] { return parse_gpus(input); });
  if (!gpus) return;
  require(parse_gpu_lists(gpu_names(*gpus)) == *gpus, "a list of GPUs reads back from its names");
  for (const Gpu& gpu : *gpus) require(gpu_fit({}, gpu) == GpuFit::none, "no code serves no GPU");
}

}  // namespace truewheel
