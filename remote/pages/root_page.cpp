#include "remote/pages/root_page.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/system/parallel.h"
#include "remote/index/selection.h"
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

struct EarlierRoot {
  RootListing listing;
  std::set<std::string> trusted;  // The projects that we listed ourselves.
};

EarlierRoot earlier_root(const StoredIndex& index, const PageCopies& copies) {
  EarlierRoot root;
  RootListing& listing = root.listing;
  std::set<std::string> addresses;
  const auto take_in = [&](const PageCopy& copy) {
    RootListing found;
    try {
      const std::string& text = copy.stored->text;
      found = &copy == &copies.json ? parse_root_json(text)
                                    : parse_root_html(text, index.layout.url_of(index.layout.pages_prefix));
    } catch (const Error& error) {
      fail_with_unusable_page(index, copy, error);
    }
    listing.projects.merge(found.projects);
    listing.other_links.merge(found.other_links);
    for (ListedFile& file : found.files) {
      if (addresses.insert(file.url).second) listing.files.push_back(std::move(file));
    }
  };
  if (copies.json.has_text()) take_in(copies.json);
  if (copies.json.is_ours) root.trusted = listing.projects;
  const bool has_theirs = std::ranges::any_of(copies.html, &PageCopy::is_theirs);
  for (const PageCopy& copy : copies.html) {
    if (has_theirs ? copy.is_theirs() : copy.has_text()) take_in(copy);
  }
  return root;
}

/// Tells which keys exist, from one list of each folder.
class StoredKeys {
 public:
  explicit StoredKeys(const Bucket& bucket) : bucket_(bucket) {}

  bool has(const std::string& key) {
    const std::string folder = key.substr(0, key.rfind('/') + 1);
    if (listed_.insert(folder).second) {
      for (const ObjectEntry& object : list_objects(bucket_, folder).objects) keys_.insert(object.key);
    }
    return keys_.contains(key);
  }

 private:
  const Bucket& bucket_;
  std::set<std::string> listed_;
  std::set<std::string> keys_;
};

/// A link that may lead into the bucket loses what a replacement of the file would make false.
std::vector<ListedFile> renewed_file_links(const StoredIndex& index, std::vector<ListedFile> links,
                                           const RootChange& change) {
  StoredKeys keys(index.bucket);
  std::vector<ListedFile> renewed;
  for (ListedFile& link : links) {
    const LinkTarget target = target_of_link(index.layout, project_of_file(link.name).value_or(""), link);
    const bool is_stored = target.key && keys.has(*target.key);
    if (target.is_in_the_store() && !is_stored) continue;
    if (is_stored || !target.on_another_host) {
      link.hash = {};
      link.metadata.reset();
      link.size.reset();
    }
    if (is_stored && change.requires_python.contains(link.name)) {
      link.requires_python = change.requires_python.at(link.name);
    }
    for (const YankRule& rule : change.yanks) apply_yank_rule(rule, link);
    renewed.push_back(std::move(link));
  }
  return renewed;
}

RootListing renewed_listing(const StoredIndex& index, const PageCopies& copies, const RootChange& change) {
  EarlierRoot earlier = earlier_root(index, copies);
  RootListing listing = std::move(earlier.listing);
  listing.files = renewed_file_links(index, std::move(listing.files), change);

  // Another writer may have added a project since we looked, so its page decides.
  std::vector<std::string> doubted;
  std::ranges::copy_if(listing.projects, std::back_inserter(doubted), [&](const std::string& project) {
    if (change.with_files.contains(project)) return false;
    return change.looked_at.empty() || change.looked_at.contains(project) || !earlier.trusted.contains(project);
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

void RootChange::add_project(const std::string& project, const std::vector<ListedFile>& links) {
  with_files.insert(project);
  for (const ListedFile& link : links) {
    if (!link.requires_python.empty()) requires_python[link.name] = link.requires_python;
  }
}

void require_usable_root_page(const StoredIndex& index) {
  earlier_root(index, read_page_copies(index, index.layout.pages_prefix));
}

bool update_root_page(const StoredIndex& index, const RootChange& change, WrittenLines& lines) {
  bool links_to_files = false;
  update_page(index, index.layout.pages_prefix, lines, [&](const PageCopies& copies) -> std::optional<NewPage> {
    const RootListing listing = renewed_listing(index, copies, change);
    links_to_files = !listing.files.empty();
    // An empty folder is more likely a mistyped one than an index.
    if (change.with_files.empty() && !copies.json.is_ours) return std::nullopt;
    const std::string model =
        change.with_files.empty() ? "" : index.layout.folder_of_project(*change.with_files.begin()) + "index.html";
    return NewPage{root_texts(listing), model};
  });
  return links_to_files;
}

}  // namespace truewheel
