// What `index` reads: a project's page as HTML or JSON, and the arguments of a Dockerfile. Nothing is fetched.
#include <algorithm>

#include "base/text/text.h"
#include "remote/index/dockerfile.h"
#include "remote/index/page.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {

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
  }
  unless_refused([&] { return BuildArguments(input, {{"B", "1"}}).expand("${A:-x}${B:+$A}"); });
}

}  // namespace truewheel
