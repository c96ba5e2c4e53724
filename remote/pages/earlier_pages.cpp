#include "remote/pages/earlier_pages.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/text/text.h"
#include "remote/http/url.h"

namespace truewheel {
namespace {

/// An HTML page may also link to a home page, to its parent folder or to itself.
bool leads_to_a_distribution(const ListedFile& link) {
  constexpr std::array endings{".whl", ".zip", ".tar", ".gz",  ".bz2", ".xz",  ".lz",  ".lzma", ".zst", ".tgz",
                               ".tbz", ".txz", ".tlz", ".egg", ".exe", ".msi", ".rpm", ".deb",  ".dmg"};
  const std::string name = lowercase(link.name);
  return !link.hash.empty() || std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

/// From a list, which is where a file's time comes from too. Empty if the page has changed since it was read.
std::string time_of_copy(const StoredIndex& index, const PageCopy& copy) {
  const std::optional<StoredFile> listed = look_up_file(index, copy.key);
  return listed && listed->object.etag == copy.stored->object.etag ? listed->object.modified : "";
}

std::vector<PagedFile> links_of_copy(const StoredIndex& index, const PageCopy& copy, const std::string& url) {
  const std::string& text = copy.stored->text;
  const bool is_json = copy.key.ends_with(".json");
  std::vector<ListedFile> links;
  try {
    if (!is_json && is_cut_html_page(text, true)) fail("the page is cut short");
    links = is_json ? parse_json_page(text, url) : parse_html_page(text, url);
  } catch (const Error& error) {
    fail_with_unusable_page(index, copy, error);
  }
  std::erase_if(
      links, [&](const ListedFile& link) { return link.href.empty() || !(is_json || leads_to_a_distribution(link)); });
  const std::string time = links.empty() ? "" : time_of_copy(index, copy);
  std::vector<PagedFile> files;
  files.reserve(links.size());
  for (ListedFile& link : links) files.push_back({.link = std::move(link), .listed_at = time});
  return files;
}

/// Nothing while there is no page of ours.
std::optional<ProjectRecord> own_record(const StoredIndex& index, const PageCopies& copies, const std::string& url) {
  if (copies.json.is_ours) {
    return with_context(index.layout.url_of(copies.json.key),
                        [&] { return parse_project_record(copies.json.stored->text, url); });
  }
  const auto html = std::ranges::find_if(copies.html, &PageCopy::is_ours);
  if (html == copies.html.end()) return std::nullopt;
  return ProjectRecord{links_of_copy(index, *html, url)};
}

/// As they must read on the project's own page. The folder may be anything, and nothing in it is replaced.
std::vector<PagedFile> links_under_spelling(const StoredIndex& index, const std::string& spelling) {
  const std::string folder = index.layout.folder_of_project(spelling);
  PageCopies copies = read_page_copies(index, folder);
  copies.html.push_back(std::move(copies.json));
  std::vector<PagedFile> files;
  for (const PageCopy& copy : copies.html) {
    if (!copy.has_text()) continue;
    try {
      std::ranges::move(links_of_copy(index, copy, index.layout.url_of(folder)), std::back_inserter(files));
    } catch (const Error& error) {
      log_debug("not a project's page: {}", error.what());
    }
  }
  for (PagedFile& file : files) {
    std::string& href = file.link.href;
    if (!is_http_url(href) && !href.starts_with('/') && !href.starts_with("../")) {
      href = fmt::format("../{}/{}", spelling, href);
    }
  }
  return files;
}

/// Those of `theirs` that we already know not to depend on a stored file.
std::vector<ListedFile> known_outside_links(const ProjectRecord& ours, const std::vector<PagedFile>& theirs) {
  std::set<std::string> known;
  for (const ListedFile& link : ours.set_aside) known.insert(link.url);
  for (const PagedFile& file : ours.files) {
    if (!file.stamp && file.listed_at.empty()) known.insert(file.link.url);
  }
  std::vector<ListedFile> links;
  for (const PagedFile& file : theirs) {
    if (known.erase(file.link.url) > 0) links.push_back(file.link);
  }
  return links;
}

/// What we know of stored files, then the links of the other pages. Each outside address is there once.
std::vector<PagedFile> with_links_replaced(const IndexLayout& layout, const std::string& project,
                                           std::vector<PagedFile> ours, const std::vector<PagedFile>& theirs) {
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
    // Any link to a stored file may have a hash that the others lack.
    if (addresses.insert(file.link.url).second || target_of_link(layout, project, file.link).is_in_the_store()) {
      ours.push_back(file);
    }
  }
  for (PagedFile& file : ours) {
    if (yanks.contains(file.link.name)) file.link.yanked = yanks.at(file.link.name);
  }
  return ours;
}

}  // namespace

ProjectRecord earlier_record(const StoredIndex& index, const std::string& project,
                             const std::vector<std::string>& other_spellings, const PageCopies& copies) {
  const std::string url = index.layout.url_of_project(project);
  std::optional<ProjectRecord> own = own_record(index, copies, url);
  const bool is_first = !own;
  ProjectRecord record = std::move(own).value_or(ProjectRecord());
  std::set<std::string> taken_in;
  std::vector<PagedFile> theirs;
  bool has_news = is_first;
  const auto take_in = [&](const PageCopy& copy) {
    if (!copy.is_theirs()) return;
    taken_in.insert(copy.version());
    // A run that was stopped can have written the JSON, and not yet replaced this copy.
    if (record.taken_in.contains(copy.version())) return;
    has_news = true;
    std::ranges::move(links_of_copy(index, copy, url), std::back_inserter(theirs));
  };
  take_in(copies.json);
  std::ranges::for_each(copies.html, take_in);
  if (!has_news) return record;
  for (const std::string& spelling : other_spellings) {
    if (is_first) std::ranges::move(links_under_spelling(index, spelling), std::back_inserter(theirs));
  }
  return {with_links_replaced(index.layout, project, record.files, theirs), std::move(taken_in),
          known_outside_links(record, theirs)};
}

}  // namespace truewheel
