// What `index pages` reads from a store: lists of objects, pages of any origin, its own record, and one member of a
// wheel. Nothing is fetched.
// No text may become markup, and a member that is sought alone must be where the whole archive has it.
#include <algorithm>

#include "base/text/text.h"
#include "formats/python/requirement.h"
#include "formats/zip/zip_archive.h"
#include "remote/pages/layout.h"
#include "remote/pages/root_text.h"
#include "remote/pages/yanks.h"
#include "remote/store/object_list.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {
namespace {

constexpr const char* page_url = "https://store.example/bucket/whl/demo/";

IndexLayout fuzzed_layout() {
  return {"https://store.example/bucket/", "whl/", "whl/"};
}

void fuzz_object_list(std::string_view input) {
  const auto list = unless_refused([&] { return parse_object_list(input); });
  if (!list || !*list) return;
  const IndexLayout layout = fuzzed_layout();
  for (const ObjectEntry& object : (*list)->objects) {
    const std::optional<std::string> project = layout.project_of_key(object.key);
    require(!project || (is_valid_name(*project) && *project == normal_name(*project)),
            "a project is safe as a folder");
  }
}

void fuzz_written_page(const std::vector<ListedFile>& links) {
  ProjectRecord record;
  for (const ListedFile& link : links) {
    unless_refused([&] { return target_of_link(fuzzed_layout(), "demo", link); });
    record.files.push_back({link});
  }
  const PageTexts texts = project_texts("demo", record);
  require(!is_cut_html_page(texts.html, false), "a written page is whole");
  require(static_cast<size_t>(std::ranges::count(texts.html, '<')) ==
              static_cast<size_t>(std::ranges::count(project_texts("demo", {}).html, '<')) + 3 * links.size(),
          "no text becomes markup");
  const auto again = unless_refused([&] { return parse_project_record(texts.json, page_url); });
  if (again && again->files.size() == links.size()) {
    require(std::ranges::equal(again->files, links,
                               [](const PagedFile& read, const ListedFile& written) {
                                 return read.link.yanked.has_value() == written.yanked.has_value();
                               }),
            "yanks read back");
  }
}

void fuzz_root(std::string_view input) {
  unless_refused([&] { return parse_root_json(input); });
  const auto listing = unless_refused([&] { return parse_root_html(input, page_url); });
  if (!listing) return;
  const PageTexts texts = root_texts(*listing);
  require(parse_root_json(texts.json).projects == listing->projects, "the list of projects reads back");
  const auto again = unless_refused([&] { return parse_root_html(texts.html, page_url); });
  require(!again || !listing->files.empty() || again->projects.size() <= listing->projects.size(),
          "a written list gains no project");
}

void fuzz_one_member(std::string_view input) {
  const MemorySource source(input);
  const auto archive = unless_refused([&] { return read_zip(source); });
  const auto found = unless_refused([&] { return find_zip_entries(source, [](const std::string&) { return true; }); });
  if (!archive) return;
  require(found && std::ranges::equal(*found, archive->entries, {}, &ZipEntry::data_offset, &ZipEntry::data_offset),
          "a member that is sought alone is where the whole archive has it");
}

}  // namespace

void fuzz(std::string_view input) {
  fuzz_object_list(input);
  for (const auto parse : {parse_html_page, parse_json_page}) {
    if (const auto links = unless_refused([&] { return parse(input, page_url); })) fuzz_written_page(*links);
  }
  unless_refused([&] { return parse_project_record(input, page_url); });
  fuzz_root(input);
  fuzz_one_member(input);
  if (const auto rule = unless_refused([&] { return parse_yank_rule(std::string(input), ""); })) {
    ListedFile file{.name = "demo-1.0-py3-none-any.whl"};
    require(!apply_yank_rule(*rule, file) || rule->project == "demo", "a yank stays within its project");
  }
}

}  // namespace truewheel
