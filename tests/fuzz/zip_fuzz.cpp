// The structure of a ZIP file, and reading its members in any order.
// A member that passes must have the content that zlib sees.
#include "formats/zip/member_reader.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/zlib_judge.h"

namespace truewheel {

void fuzz(std::string_view input) {
  const MemorySource source(input);
  const std::optional<ZipArchive> archive = unless_refused([&] { return read_zip(source); });
  if (!archive) return;
  for (const ZipEntry& entry : archive->entries) {
    require(fits(entry.data_offset, entry.compressed_size, input.size()), "a member lies inside the file");
    require(valid_dos_time(valid_dos_time(entry.time)) == valid_dos_time(entry.time), "a valid time stays as it is");
    if (entry.size > max_text_size) continue;  // A bzip2 or LZMA member may claim any size, and this holds it whole.
    const std::optional<std::string> content = unless_refused([&] {
      MemberReader reader(source, entry);
      const std::string second_half = reader.read(entry.size / 2, entry.size - entry.size / 2);
      const std::string first_half = reader.read(0, entry.size / 2);
      reader.finish();
      return first_half + second_half;
    });
    if (!content || entry.has_rare_method()) continue;
    const std::string_view data = input.substr(entry.data_offset, entry.compressed_size);
    require(*content == (entry.deflated ? inflate_with_zlib(data, entry.size).content : std::string(data)),
            "a member that passes has the content that zlib sees");
  }
}

}  // namespace truewheel
