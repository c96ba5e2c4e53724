// Our inflater against zlib's: the same streams are sound, and give the same bytes, also when resumed at a block.
#include "formats/deflate/inflater.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/zlib_judge.h"

namespace truewheel {
namespace {

constexpr size_t most_output = 300'000;

std::string drain(Inflater& inflater, size_t step) {
  std::string content;
  for (std::string_view piece; content.size() <= most_output && !(piece = inflater.next(step)).empty();) {
    content += piece;
  }
  return content;
}

}  // namespace

void fuzz(std::string_view input) {
  const MemorySource source(input);
  BlockStart last_block;
  std::string last_window;
  Inflater inflater(source, 0, input.size(), [&](BlockStart block, std::string_view window) {
    last_block = block;
    last_window = window;
  });
  const std::optional<std::string> ours = unless_refused([&] { return drain(inflater, 1 + input.size() * 7); });
  const Inflated theirs = inflate_with_zlib(input, most_output);
  if (theirs.content.size() > most_output) return;
  require(ours.has_value() == theirs.ended, "both judge the stream alike");
  if (!ours) return;
  require(*ours == theirs.content, "both give the same bytes");
  require((inflater.bit_position() + 7) / 8 == theirs.stream_size, "both end at the same byte");

  Inflater resumed(source, 0, input.size());
  resumed.resume(last_block, last_window);
  require(drain(resumed, SIZE_MAX) == ours->substr(last_block.offset), "resuming at a block gives the rest");
}

}  // namespace truewheel
