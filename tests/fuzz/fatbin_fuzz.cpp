// NVIDIA's GPU code: fatbins with their groups and compressed images, loose cubins, and PTX.
// The headers that are kept from the stream must change no result.
#include <fuzzer/FuzzedDataProvider.h>

#include "formats/gpu/fatbin_headers.h"
#include "formats/gpu/gpu_reader.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {
namespace {

std::string summary_of(const std::shared_ptr<const GpuCode>& code, uint64_t file_size) {
  if (!code) return "";
  std::string summary;
  for (const GpuImage& image : code->images) {
    require(fits(image.offset, image.size, file_size), "an image lies within its file");
    summary += fmt::format("{} {} {}\n", image.target.name(), image.offset, image.size);
  }
  for (const std::string& defect : code->defects) summary += defect;
  return summary;
}

}  // namespace

void fuzz(std::string_view input) {
  const MemorySource source(input);
  const std::optional<ElfFile> elf = unless_refused([&] { return read_elf(source); });
  const auto read = [&](const ByteSource& file) {
    return summary_of(read_gpu_code(file, "kernels.ptx", elf ? &*elf : nullptr), input.size());
  };

  FuzzedDataProvider choices(reinterpret_cast<const uint8_t*>(input.data()), input.size());
  const auto piece = choices.ConsumeIntegralInRange<size_t>(8, 3000);
  FatbinHeaders headers;
  for (size_t at = 0; at < input.size(); at += piece) headers.feed(input.substr(at, piece));
  require(read(source) == read(FatbinHeaders::Source(source, headers)), "the kept headers change no result");
}

}  // namespace truewheel
