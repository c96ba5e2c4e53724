// Each file name is settled by itself, from the page's earlier links of that name and from the stored file:
//
//   The store has it, and the page recorded this very version    the entry stays, and nothing is asked
//   The store has another version, or a new file                 it is inspected
//   The store has it, and an outside link has the same hash      the link stays, as it may lead to a CDN
//   The store lacks it                                           links into the store go, and outside links stay
#include "remote/pages/project_page.h"

#include <algorithm>
#include <utility>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/system/parallel.h"
#include "base/text/text.h"
#include "remote/index/selection.h"
#include "remote/pages/earlier_pages.h"
#include "remote/pages/file_facts.h"

namespace truewheel {

struct ProjectPage::Entry {
  struct Earlier {
    PagedFile file;
    LinkTarget target;
  };

  std::string name;
  std::vector<Earlier> earlier;
  std::optional<StoredFile> stored;
  std::optional<PagedFile> facts;  // Of the stored file.
  WrittenLines lines;

  /// The earlier entry that was made for a stored file, whoever made it; or null.
  const PagedFile* recorded() const {
    for (const Earlier& link : earlier) {
      if (link.file.stamp) return &link.file;
    }
    for (const Earlier& link : earlier) {
      if (link.target.is_in_the_store()) return &link.file;
    }
    return nullptr;
  }
};

namespace {

constexpr unsigned most_inspections = 5;

bool describes_version(const PagedFile* facts, const StoredFile& file) {
  return facts != nullptr && facts->stamp == stamp_of(file);
}

bool lists_files_of(const ProjectRecord& record, const std::string& project) {
  return std::ranges::any_of(record.files,
                             [&](const PagedFile& file) { return version_of(file.link, project).has_value(); });
}

}  // namespace

ProjectPage::ProjectPage(const StoredIndex& index, std::string project, StoredFiles files)
    : index_(index), project_(std::move(project)), files_(std::move(files)) {}

void ProjectPage::update(const PageChange& change, WrittenLines& lines) {
  update_page(index_, index_.layout.folder_of_project(project_), lines,
              [&](const PageCopies& copies) { return renew(copies, change, lines); });
}

std::optional<NewPage> ProjectPage::renew(const PageCopies& copies, const PageChange& change, WrittenLines& lines) {
  const bool may_be_anything = files_.empty() && change.published.empty() && !copies.is_our_project_page();
  ProjectRecord record;
  try {
    record = earlier_record(index_.layout, project_, copies);
  } catch (const Error& error) {
    if (!may_be_anything) throw;
    log_debug("not a project's page: {}", error.what());
  }
  const bool is_project = !may_be_anything || lists_files_of(record, project_);

  std::vector<Entry> entries = is_project ? entries_for(record, change) : std::vector<Entry>();
  parallel_for(entries.size(), [&](size_t i) { settle(entries[i], change); });
  record.files.clear();
  files_.clear();
  unhashed_.clear();
  std::string acl_model;
  for (const Entry& entry : entries) {
    for (PagedFile& file : links_for(entry)) record.files.push_back(std::move(file));
    lines.insert(lines.end(), entry.lines.begin(), entry.lines.end());
    if (!entry.stored) continue;
    files_[entry.name] = *entry.stored;
    if (acl_model.empty() || entry.name == change.published) acl_model = entry.stored->object.key;
    if (entry.name == change.withdrawn) continue;
    learnt_[entry.name] = *entry.facts;
    if (record.files.back().link.hash.empty()) unhashed_.push_back(entry.name);
  }
  apply_yank_rules(change.yanks, project_, record.files);
  file_count_ = record.files.size();
  if (!is_project) return std::nullopt;
  return NewPage{project_texts(project_, record), acl_model};
}

/// One for each name, in the order of the page.
std::vector<ProjectPage::Entry> ProjectPage::entries_for(ProjectRecord& record, const PageChange& change) const {
  std::map<std::string, Entry> by_name;
  for (PagedFile& file : record.files) {
    Entry& entry = by_name[file.link.name];
    LinkTarget target = target_of_link(index_.layout, project_, file.link);
    entry.earlier.push_back({std::move(file), std::move(target)});
  }
  for (const auto& [name, file] : files_) by_name[name].stored = file;
  if (!change.published.empty()) by_name.try_emplace(change.published);
  std::vector<Entry> entries;
  for (auto& [name, entry] : by_name) {
    entry.name = name;
    entries.push_back(std::move(entry));
  }
  std::ranges::stable_sort(
      entries, [](const Entry& left, const Entry& right) { return compare_naturally(left.name, right.name) < 0; });
  return entries;
}

void ProjectPage::look_again(Entry& entry) const {
  std::vector<std::string> keys{index_.layout.files_prefix + entry.name};
  if (entry.stored) add_unique(keys, entry.stored->object.key);
  for (const Entry::Earlier& link : entry.earlier) {
    if (link.target.key) add_unique(keys, *link.target.key);
  }
  for (const std::string& key : keys) {
    entry.stored = look_up_file(index_, key);
    if (entry.stored) return;
  }
}

void ProjectPage::learn_facts(Entry& entry, bool must_hash) const {
  const auto learnt = learnt_.find(entry.name);
  for (const PagedFile* known : {entry.recorded(), learnt == learnt_.end() ? nullptr : &learnt->second}) {
    if (describes_version(known, *entry.stored) && !(must_hash && known->link.hash.empty())) {
      entry.facts = *known;
      return;
    }
  }
  entry.facts = inspect_stored_file(index_, *entry.stored, entry.recorded(), must_hash, entry.lines);
}

void ProjectPage::settle(Entry& entry, const PageChange& change) const {
  // The page can be newer than our list, if another writer has been at work.
  const PagedFile* recorded = entry.recorded();
  const bool disagrees =
      recorded != nullptr && (!entry.stored || (recorded->stamp && !describes_version(recorded, *entry.stored)));
  const bool is_published = entry.name == change.published;
  if (disagrees || is_published) look_again(entry);
  if (entry.stored && entry.name == change.withdrawn) {
    entry.facts = {.link = {.name = entry.name},
                   .stamp = FileStamp{.metadata_etag = stamp_of(*entry.stored).metadata_etag}};
    return;
  }
  for (unsigned tries = 1; entry.stored; ++tries) {
    try {
      return learn_facts(entry, index_.options.hash_missing || is_published);
    } catch (const ObjectChanged&) {
      if (tries == most_inspections) fail("store {}: `{}` keeps changing", index_.store().name, entry.name);
      look_again(entry);
    }
  }
}

std::vector<PagedFile> ProjectPage::links_for(const Entry& entry) const {
  std::vector<PagedFile> links;
  if (!entry.stored) {
    for (const auto& [file, target] : entry.earlier) {
      const bool led_to_the_store = target.is_in_the_store() || (target.key && file.stamp);
      if (!led_to_the_store) links.push_back({file.link});
    }
    return links;
  }
  PagedFile page_entry = *entry.facts;
  const ListedHash hash = page_entry.link.hash;
  const bool is_withdrawn = page_entry.stamp->etag.empty();
  const auto outside = std::ranges::find_if(entry.earlier, [&](const Entry::Earlier& link) {
    if (link.target.is_in_the_store() || is_withdrawn) return false;
    return hash.empty() ? !link.target.key : link.file.link.hash.text() == hash.text();
  });
  if (outside != entry.earlier.end()) {
    page_entry.link = outside->file.link;
    // The stamp vouches for the hash as the stored file's.
    if (hash.empty()) page_entry.stamp.reset();
  } else {
    page_entry.link.href = index_.layout.link_to(entry.stored->object.key, project_);
  }
  const auto yanked =
      std::ranges::find_if(entry.earlier, [](const auto& link) { return link.file.link.yanked.has_value(); });
  page_entry.link.yanked = yanked != entry.earlier.end() ? yanked->file.link.yanked : std::nullopt;
  return {page_entry};
}

}  // namespace truewheel
