// Keeping deflate blocks across an edit. The input is a recipe for content, for how zlib cuts it into blocks, and for
// edits; whatever is kept, zlib must read the edited content from the new stream.
#include <fuzzer/FuzzedDataProvider.h>

#include <random>

#include "formats/deflate/compress.h"
#include "formats/deflate/crc32.h"
#include "formats/zip/member_reader.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/zlib_judge.h"

namespace truewheel {
namespace {

/// Enough for several runs of blocks that are long enough to be kept.
constexpr size_t most_content = 900'000;

/// Appends noise, or a repeat that later blocks will refer back through.
void grow(std::string& content, FuzzedDataProvider& recipe) {
  static const std::string noise = [] {
    std::string bytes(most_content, '\0');
    for (std::mt19937 random(1); char& byte : bytes) byte = static_cast<char>(random() % 97);  // NOLINT: a fixed seed.
    return bytes;
  }();
  size_t length = recipe.ConsumeIntegralInRange<size_t>(1, recipe.ConsumeBool() ? 200'000 : 300);
  const size_t distance = std::min<size_t>(content.size(), recipe.ConsumeIntegralInRange(0, 33'000));
  if (distance == 0 || recipe.ConsumeBool()) return void(content.append(noise, content.size(), length));
  for (size_t step = 0; length > 0; length -= step) {
    step = std::min(length, distance);
    content += content.substr(content.size() - distance, step);
  }
}

std::string make_stream(std::string& content, FuzzedDataProvider& recipe) {
  z_stream zlib{};
  deflateInit2(&zlib, recipe.ConsumeIntegralInRange(0, 3), Z_DEFLATED, -MAX_WBITS, recipe.ConsumeIntegralInRange(4, 9),
               recipe.ConsumeIntegralInRange(0, 4));
  std::string stream(3 * most_content, '\0');
  zlib.next_out = reinterpret_cast<Bytef*>(stream.data());
  zlib.avail_out = stream.size();
  for (int pieces = recipe.ConsumeIntegralInRange(1, 40); pieces > 0 && content.size() < most_content; --pieces) {
    const size_t start = content.size();
    grow(content, recipe);
    zlib.next_in = reinterpret_cast<const Bytef*>(content.data()) + start;
    zlib.avail_in = content.size() - start;
    deflate(&zlib, recipe.PickValueInArray({Z_NO_FLUSH, Z_BLOCK, Z_PARTIAL_FLUSH, Z_SYNC_FLUSH, Z_FULL_FLUSH}));
  }
  require(deflate(&zlib, Z_FINISH) == Z_STREAM_END, "zlib has room");
  stream.resize(zlib.total_out);
  deflateEnd(&zlib);
  return stream;
}

std::string edit(std::string content, FuzzedDataProvider& recipe) {
  for (int count = recipe.ConsumeIntegralInRange(0, 3); count > 0; --count) {
    const auto at = recipe.ConsumeIntegralInRange<size_t>(0, content.size());
    const auto length = recipe.ConsumeIntegralInRange<size_t>(1, 9000);
    const auto kind = recipe.ConsumeIntegralInRange(0, 7);
    if (kind == 0) content.resize(at);
    if (kind == 1) content.insert(at, length, 'i');
    if (kind == 2) content.append(length, 'a');
    if (kind > 2) content.replace(at, length, length, 'r');
  }
  return content;
}

}  // namespace

void fuzz(std::string_view input) {
  static ScratchFolder scratch;
  FuzzedDataProvider recipe(reinterpret_cast<const uint8_t*>(input.data()), input.size());
  std::string content;
  std::string stream = make_stream(content, recipe);
  // The second round edits a stream that already has seams.
  for (int round = 0; round < 2; ++round) {
    const MemorySource source(stream);
    const ZipEntry entry{
        .deflated = true, .crc = update_crc32(0, content), .size = content.size(), .compressed_size = stream.size()};
    MemberReader reader(source, entry);
    reader.finish();
    const std::string edited = edit(content, recipe);
    const EarlierStream earlier{
        {&source, 0, stream.size()}, reader.blocks(), changed_ranges(MemorySource(content), MemorySource(edited))};
    Spool spool(scratch);
    std::string joined;
    for (const Extent& extent : compress(MemorySource(edited), 1, spool, &earlier)) {
      joined += extent.source->read(extent.offset, extent.length);
    }
    const Inflated judged = inflate_with_zlib(joined, edited.size());
    require(judged.ended && judged.stream_size == joined.size() && judged.content == edited, "the new stream is right");
    content = edited;
    stream = joined;
  }
}

}  // namespace truewheel
