// AMD's bundles, code objects and kpack archives. The input is a loose file, and also the content of each section.
// Images must lie in the file, and a target's name must read back.
#include <elf.h>

#include "formats/gpu/amd.h"
#include "formats/gpu/amd_target.h"
#include "formats/gpu/kpack.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {
namespace {

template <typename Read>
GpuCode read_and_judge(const ByteSource& file, const Read& read) {
  GpuCode code;
  unless_refused([&] { return read(code), true; });
  for (const GpuImage& image : code.images)
    require(fits(image.offset, image.size, file.size()), "an image is in the file");
  for (const GpuTarget& target : code.targets()) {
    require(target.processor.starts_with("amdgcn-") || parse_amd_target_id(target.name()) == target,
            "a target's name reads back as that target");
  }
  return code;
}

}  // namespace

void fuzz(std::string_view input) {
  const MemorySource file(input);
  if (is_loose_amd_code(input.substr(0, 64)))
    read_and_judge(file, [&](GpuCode& code) { read_loose_amd_code(file, code); });
  for (const char* name : {".hip_fatbin", ".rocm_kpack_ref"}) {
    const Section section{name, SHT_PROGBITS, SHF_ALLOC, 0, 0, input.size()};
    const GpuCode code = read_and_judge(file, [&](GpuCode& read) { read_amd_sections(file, {section}, read); });
    if (!code.kpack) continue;
    for (const std::string& path : code.kpack->search_paths) {
      require(input.substr(kpack_path_offset(file, section, path), path.size()) == path, "a search path can be found");
      kpack_target_of_path(path, code.kpack->kernel_name);
    }
  }
}

}  // namespace truewheel
