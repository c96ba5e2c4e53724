// What `index` reads: a project's page as HTML or JSON, what a reply says of its body, and the arguments of a
// Dockerfile. Nothing is fetched.
// Names must be safe as file names, and a written page must list the same files.
#include <algorithm>

#include "base/text/text.h"
#include "remote/http/reply_body.h"
#include "remote/index/dockerfile.h"
#include "remote/index/page.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {
namespace {

void fuzz_reply(std::string_view input) {
  if (const std::optional<ContentRange> range = parse_content_range(input)) {
    require(range->start < range->end && range->end <= range->total.value_or(range->end), "a range is inside its file");
  }
  constexpr uint64_t max_size = 1 << 20;
  const auto text = unless_refused([&] { return decompress_body(std::string(input), "deflate", max_size); });
  require(!text || !*text || (*text)->size() <= max_size, "a decompressed body keeps to its limit");
  is_web_page(input);
  is_login_page(input);
  require(!is_cut_html_page(input, true) || is_cut_html_page(input, false), "a doubtful end excuses no cut");
}

}  // namespace

void fuzz(std::string_view input) {
  const std::string address = "https://index.example/simple/demo/";
  for (const auto parse : {parse_html_page, parse_json_page}) {
    const auto files = unless_refused([&] { return parse(input, address); });
    if (!files) continue;
    for (const ListedFile& file : *files) {
      require(!file.name.empty() && file.name != ".." && !has_text(file.name, "/"), "a name is safe as a file name");
      require(lowercase(file.url).starts_with("http"), "a link is to a file over HTTP");
    }
    const auto page = unless_refused([&] {
      require_names_in_links(*files);
      return html_page(*files);
    });
    if (!page) continue;
    require(std::ranges::equal(parse_html_page(*page, address), *files, {}, &ListedFile::name, &ListedFile::name),
            "a written page has the same files");
    require(!is_cut_html_page(*page, false), "a written page is whole");
  }
  fuzz_reply(input);
  unless_refused([&] { return BuildArguments(input, {{"B", "1"}}).expand("${A:-x}${B:+$A}"); });
}

}  // namespace truewheel
