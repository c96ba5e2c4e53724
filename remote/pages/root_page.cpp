#include "remote/pages/root_page.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/system/parallel.h"
#include "remote/pages/page_copies.h"
#include "remote/pages/root_text.h"

namespace truewheel {
namespace {

/// A folder with any other page stays listed: it may be an index of its own, as `cu128/` is in PyTorch's.
bool has_page_with_links(const StoredIndex& index, const std::string& project) {
  const std::string folder = index.layout.folder_of_project(project);
  const PageCopies copies = read_page_copies(index, folder);
  if (!copies.is_our_project_page()) return std::ranges::any_of(copies.html, &PageCopy::has_text);
  return !parse_json_page(copies.json.stored->text, index.layout.url_of(folder)).empty();
}

RootListing renewed_listing(const StoredIndex& index, const PageCopies& copies, const RootChange& change) {
  RootListing listing;
  if (copies.json.has_text()) {
    listing =
        with_context(index.layout.url_of(copies.json.key), [&] { return parse_root_json(copies.json.stored->text); });
  }
  const std::set<std::string> trusted = copies.json.is_ours ? listing.projects : std::set<std::string>();
  const auto is_theirs = [](const PageCopy& copy) { return copy.has_text() && !copy.is_ours; };
  const bool has_theirs = std::ranges::any_of(copies.html, is_theirs);
  for (const PageCopy& copy : copies.html) {
    if (has_theirs ? !is_theirs(copy) : !copy.has_text()) continue;
    RootListing found = parse_root_html(copy.stored->text);
    listing.projects.merge(found.projects);
    listing.other_links.merge(found.other_links);
  }

  // Another writer may have added a project since we looked, so its page decides.
  std::vector<std::string> doubted;
  std::ranges::copy_if(listing.projects, std::back_inserter(doubted), [&](const std::string& project) {
    if (change.with_files.contains(project)) return false;
    return change.looked_at.empty() || change.looked_at.contains(project) || !trusted.contains(project);
  });
  parallel_for(doubted.size(), [&](size_t i) {
    if (has_page_with_links(index, doubted[i])) doubted[i].clear();
  });
  for (const std::string& project : doubted) listing.projects.erase(project);
  listing.projects.insert(change.with_files.begin(), change.with_files.end());
  std::erase_if(listing.other_links,
                [&](const std::string& href) { return listing.projects.contains(project_in_link(href)); });
  return listing;
}

}  // namespace

void update_root_page(const StoredIndex& index, const RootChange& change, WrittenLines& lines) {
  update_page(index, index.layout.pages_prefix, lines, [&](const PageCopies& copies) -> std::optional<NewPage> {
    const RootListing listing = renewed_listing(index, copies, change);
    // An empty folder is more likely a mistyped one than an index.
    if (change.with_files.empty() && !copies.json.is_ours) return std::nullopt;
    const std::string model =
        change.with_files.empty() ? "" : index.layout.folder_of_project(*change.with_files.begin()) + "index.html";
    return NewPage{root_texts(listing), model};
  });
}

}  // namespace truewheel
