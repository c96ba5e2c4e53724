#include "remote/pages/earlier_pages.h"

#include <algorithm>
#include <map>

#include "base/errors/error.h"
#include "remote/http/url.h"

namespace truewheel {
namespace {

std::vector<PagedFile> links_of_copy(const IndexLayout& layout, const PageCopy& copy, const std::string& url) {
  const std::string& text = copy.stored->text;
  std::vector<PagedFile> files;
  with_context(layout.url_of(copy.key), [&] {
    const bool is_json = copy.key.ends_with(".json");
    if (!is_json && is_cut_html_page(text, true)) fail("the page is cut short; mend or delete it");
    for (ListedFile& link : is_json ? parse_json_page(text, url) : parse_html_page(text, url)) {
      // A link with no path of its own leads back to the page.
      if (!link.href.empty()) files.push_back({std::move(link)});
    }
  });
  return files;
}

ProjectRecord own_record(const IndexLayout& layout, const PageCopies& copies, const std::string& url) {
  if (copies.json.is_ours) {
    return with_context(layout.url_of(copies.json.key),
                        [&] { return parse_project_record(copies.json.stored->text, url); });
  }
  const auto html = std::ranges::find_if(copies.html, &PageCopy::is_ours);
  return html == copies.html.end() ? ProjectRecord() : ProjectRecord{links_of_copy(layout, *html, url)};
}

/// What we know of stored files, then the links of the other pages, each address once.
std::vector<PagedFile> with_links_replaced(std::vector<PagedFile> ours, const std::vector<PagedFile>& theirs) {
  std::map<std::string, std::string> yanks;
  const auto note_yank = [&](const PagedFile& file) {
    if (file.link.yanked) yanks[file.link.name] = *file.link.yanked;
  };
  std::ranges::for_each(ours, note_yank);
  std::ranges::for_each(theirs, note_yank);

  std::erase_if(ours,
                [](const PagedFile& file) { return is_http_url(file.link.href) || !(file.stamp || file.link.yanked); });
  std::set<std::string> addresses;
  for (const PagedFile& file : ours) addresses.insert(file.link.url);
  for (const PagedFile& file : theirs) {
    if (addresses.insert(file.link.url).second) ours.push_back(file);
  }
  for (PagedFile& file : ours) {
    if (yanks.contains(file.link.name)) file.link.yanked = yanks.at(file.link.name);
  }
  return ours;
}

}  // namespace

ProjectRecord earlier_record(const IndexLayout& layout, const std::string& project, const PageCopies& copies) {
  const std::string url = layout.url_of(layout.folder_of_project(project));
  ProjectRecord record = own_record(layout, copies, url);
  std::set<std::string> taken_in;
  std::vector<PagedFile> theirs;
  bool has_news = false;
  const auto take_in = [&](const PageCopy& copy) {
    if (!copy.has_text() || copy.is_ours) return;
    taken_in.insert(copy.version());
    // A run that was stopped can have written the JSON, and not yet replaced this copy.
    if (record.taken_in.contains(copy.version())) return;
    has_news = true;
    for (PagedFile& file : links_of_copy(layout, copy, url)) theirs.push_back(std::move(file));
  };
  take_in(copies.json);
  std::ranges::for_each(copies.html, take_in);
  if (!has_news) return record;
  return {with_links_replaced(std::move(record.files), theirs), std::move(taken_in)};
}

}  // namespace truewheel
