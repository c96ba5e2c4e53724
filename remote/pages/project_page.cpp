// Each file name is settled by itself, from the page's earlier links of that name and from the stored file:
//
//   The store has it, and the page recorded this very version    the entry stays, and nothing is asked
//   The store has another version, or a new file                 it is inspected
//   The store has it, and an outside link has the same hash      the link stays, as it may lead to a CDN
//   The store has it, but knows no hash                          that of a page newer than the file is taken over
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
  std::vector<ListedFile> set_aside;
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

  /// The hash that installers have been given for this version of the stored file, though we have not checked it.
  ListedHash unchecked_hash() const {
    const PagedFile* newest = nullptr;
    for (const auto& [file, target] : earlier) {
      const std::string& hex = file.link.hash.hex;
      if (!is_hex_word(hex)) continue;
      const bool holds = file.stamp ? file.hash_is_unchecked && file.stamp->etag == stored->object.etag
                                    : target.key == stored->object.key && !file.listed_at.empty() &&
                                          file.listed_at >= stored->object.modified;
      if (holds && (newest == nullptr || file.listed_at > newest->listed_at)) newest = &file;
    }
    return newest != nullptr ? newest->link.hash : ListedHash();
  }

  /// Whether the link was on the page before the store had the file. Another tool's page shows that by its age, unless
  /// it was of an earlier version of the file.
  bool came_first(const PagedFile& file) const {
    if (file.stamp) return false;
    if (!stored || file.listed_at.empty()) return true;
    const ListedHash& hash = facts->link.hash;
    return file.listed_at < stored->object.modified && (hash.empty() || hash.text() == file.link.hash.text());
  }

  /// The links that do not depend on the stored file. One with that file's path on another host is taken for a CDN's,
  /// unless it came first.
  std::vector<ListedFile> outside_links() const {
    std::vector<ListedFile> links = set_aside;
    for (const auto& [file, target] : earlier) {
      if (target.is_in_the_store() || (target.key && !came_first(file))) continue;
      if (std::ranges::count(links, file.link.url, &ListedFile::url) == 0) links.push_back(file.link);
    }
    return links;
  }

  /// It belongs to the name. The object's own mark counts only until we have listed the file.
  std::optional<std::string> yank() const {
    for (const Earlier& link : earlier) {
      if (link.file.link.yanked) return link.file.link.yanked;
    }
    const bool was_listed = recorded() != nullptr && recorded()->stamp;
    return facts && !was_listed ? facts->link.yanked : std::nullopt;
  }
};

namespace {

constexpr unsigned most_inspections = 5;

bool describes_version(const PagedFile* facts, const StoredFile& file) {
  return facts != nullptr && facts->stamp == stamp_of(file);
}

bool are_builds_of_one_wheel(const std::string& left, const std::string& right) {
  return left.ends_with(".whl") && right.ends_with(".whl") &&
         name_without_build_tag(left) == name_without_build_tag(right);
}

bool lists_files_of(const ProjectRecord& record, const std::string& project) {
  return std::ranges::any_of(record.files,
                             [&](const PagedFile& file) { return version_of(file.link, project).has_value(); });
}

}  // namespace

ProjectPage::ProjectPage(const StoredIndex& index, std::string project, SurveyedProject survey)
    : index_(index),
      project_(std::move(project)),
      files_(std::move(survey.files)),
      other_spellings_(std::move(survey.other_spellings)) {}

void ProjectPage::require_usable() const {
  earlier_record(index_, project_, {}, read_page_copies(index_, index_.layout.folder_of_project(project_)));
}

void ProjectPage::update(const PageChange& change, WrittenLines& lines) {
  update_page(index_, index_.layout.folder_of_project(project_), lines,
              [&](const PageCopies& copies) { return renew(copies, change, lines); });
}

std::optional<NewPage> ProjectPage::renew(const PageCopies& copies, const PageChange& change, WrittenLines& lines) {
  const bool may_be_anything = files_.empty() && change.published.empty() && !copies.is_our_project_page();
  ProjectRecord record;
  try {
    record = earlier_record(index_, project_, other_spellings_, copies);
  } catch (const Error& error) {
    if (!may_be_anything) throw;
    log_debug("not a project's page: {}", error.what());
  }
  const bool is_project = !may_be_anything || lists_files_of(record, project_);

  std::vector<Entry> entries = is_project ? entries_for(record, change) : std::vector<Entry>();
  parallel_for(entries.size(), [&](size_t i) { settle(entries[i], change); });
  record.files.clear();
  record.set_aside.clear();
  files_.clear();
  unhashed_.clear();
  std::string acl_model;
  for (const Entry& entry : entries) {
    for (PagedFile& file : links_for(entry)) record.files.push_back(std::move(file));
    lines.insert(lines.end(), entry.lines.begin(), entry.lines.end());
    if (!entry.stored) continue;
    files_[entry.name] = *entry.stored;
    for (ListedFile& link : entry.outside_links()) record.set_aside.push_back(std::move(link));
    if (acl_model.empty() || entry.name == change.published) acl_model = entry.stored->object.key;
    if (entry.name == change.withdrawn) continue;
    learnt_[entry.name] = *entry.facts;
    if (record.files.back().link.hash.empty()) unhashed_.push_back(entry.name);
  }
  apply_yank_rules(change.yanks, project_, record.files);
  links_.clear();
  for (const PagedFile& file : record.files) links_.push_back(file.link);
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
  for (const ListedFile& link : record.set_aside) by_name[link.name].set_aside.push_back(link);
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
    if (describes_version(known, *entry.stored) && (!must_hash || known->has_checked_hash())) {
      entry.facts = *known;
      return;
    }
  }
  entry.facts = inspect_stored_file(index_, *entry.stored, entry.recorded(), must_hash, entry.lines);
}

void ProjectPage::learn_with_hash(Entry& entry, const PageChange& change) const {
  const bool must_hash = index_.options.hash_missing || entry.name == change.published;
  learn_facts(entry, must_hash);
  const ListedHash unchecked = entry.unchecked_hash();
  const ListedHash hash = entry.facts->link.hash;
  if (!entry.facts->has_checked_hash() && !unchecked.empty()) {
    entry.facts->link.hash = unchecked;
    entry.facts->hash_is_unchecked = true;
  } else if (must_hash && unchecked.algorithm == hash.algorithm && unchecked.hex != hash.hex) {
    log_warning("store {}: the page had a wrong hash for `{}`", index_.store().name, entry.name);
  }
  if (entry.facts->link.hash.algorithm != "sha256" && are_builds_of_one_wheel(entry.name, change.published)) {
    learn_facts(entry, true);
  }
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
      return learn_with_hash(entry, change);
    } catch (const ObjectChanged&) {
      if (tries == most_inspections) fail("store {}: `{}` keeps changing", index_.store().name, entry.name);
      look_again(entry);
    }
  }
}

std::vector<PagedFile> ProjectPage::links_for(const Entry& entry) const {
  std::vector<PagedFile> links;
  if (!entry.stored) {
    for (ListedFile& link : entry.outside_links()) {
      link.yanked = entry.yank();
      links.push_back({std::move(link)});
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
  page_entry.link.yanked = entry.yank();
  return {page_entry};
}

}  // namespace truewheel
