#include "remote/hotfix/hotfix.h"

#include <algorithm>
#include <deque>
#include <map>

#include "base/log/log.h"
#include "base/system/scratch.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "remote/hotfix/build_tags.h"
#include "repair/compare/difference.h"
#include "repair/flow/edit_job.h"

namespace truewheel {
namespace {

struct Tally {
  size_t sent = 0;
  size_t in_place = 0;
  std::vector<std::string> failed;
  size_t in_no_store = 0;
  bool pages_are_stale = false;
  /// The listed wheel that each published name came from, and the hash it was given.
  std::map<std::string, std::pair<std::string, std::string>> results;
};

std::string path_in_new_folder(ScratchFolder& scratch, const std::string& name) {
  const std::string folder = scratch.new_path();
  make_folders(folder);
  return join_path(folder, name);
}

/// The edited copy of `path`, which it replaces in the scratch folder; or `path`, when it is already as asked.
std::string edit_in_scratch(const std::string& path, const EditOptions& edit, ScratchFolder& scratch) {
  const std::vector<std::string> written =
      edit_wheels({.wheels = {path}, .folder = scratch.new_path(), .options = edit, .skip_unchanged = true});
  if (written.empty()) return path;
  remove_tree(path);
  return written.front();
}

/// After an earlier run, the index serves the edited wheel under the original's hash. A store's record of that
/// wheel's checksum comes over a signed request, so it is as good a witness as the page.
bool a_store_has_hash(std::deque<Destination>& destinations, const std::string& name, const std::string& sha256) {
  return std::ranges::any_of(destinations, [&](Destination& destination) {
    const std::optional<StoredObject> stored = find_object(destination.store(), destination.object_of(name));
    return stored && stored->sha256 == sha256;
  });
}

/// A hotfix may replace only the wheel that it is a fix of: the one it fetched, or one that the same edit gives the
/// same members.
void require_same_origin(const Hotfix& hotfix, const Store& store, const std::string& object, const Publication& edited,
                         const std::string& fetched_sha256, ScratchFolder& scratch) {
  const std::optional<StoredObject> stored = find_object(store, object);
  if (!stored || stored->sha256 == fetched_sha256) return;
  const std::string path = path_in_new_folder(scratch, edited.name);
  if (download_object(store, object, stored->size, path) == fetched_sha256) {
    remove_tree(path);
    return;
  }
  with_context(
      fmt::format("store {} has another wheel under this name, which only `index publish` replaces", store.name), [&] {
        const std::string theirs = edit_in_scratch(path, hotfix.edit, scratch);
        if (!is_same(compare_wheels(Wheel::open(theirs), Wheel::open(edited.path)))) {
          fail("the same edit does not give it the same members");
        }
        remove_tree(theirs);
      });
}

void keep_copy(const Publication& edited, const std::string& folder) {
  const std::string path = join_path(folder, edited.name);
  if (is_file(path)) {
    if (same_bytes(File::open(path), File::open(edited.path))) return;
    fail("`{}` exists, and is not the edited wheel; move it, or choose another `--wheel-dir`", path);
  }
  PendingFile copy(path);
  copy_bytes(File::open(edited.path), copy.file());
  copy.commit();
}

/// What each store has, once it is clear that the edited wheel may go to all of them.
std::vector<UploadState> allowed_states(const Hotfix& hotfix, std::deque<Destination>& destinations,
                                        const Publication& edited, const std::string& fetched_sha256,
                                        ScratchFolder& scratch) {
  std::vector<UploadState> states;
  for (Destination& destination : destinations) {
    const Store& store = destination.store();
    const UploadState& state = states.emplace_back(destination.state_of(edited));
    if (state.wheel == Presence::different) {
      if (hotfix.edit.build_tag && !hotfix.publishing.overwrite) {
        fail("store {} already has a different `{}`; choose a higher `--build-tag`", store.name, edited.name);
      }
      require_same_origin(hotfix, store, state.object, edited, fetched_sha256, scratch);
    }
    if (state.replaces() && !hotfix.publishing.overwrite) fail("{}", destination.describe_conflict(state));
  }
  return states;
}

void fix_wheel(const Hotfix& hotfix, const PackageIndex& index, const ListedFile& listed,
               std::deque<Destination>& destinations, Tally& tally) {
  const auto holds_it = [&](Destination& destination) {
    return find_object(destination.store(), destination.object_of(listed.name)).has_value();
  };
  if (std::ranges::none_of(destinations, holds_it)) {
    log_warning("no store holds `{}`, so the file that the index serves is not replaced; check the folder in `--store`",
                listed.name);
    ++tally.in_no_store;
  }
  ScratchFolder scratch(hotfix.keep_in.value_or(""));
  const std::string path = path_in_new_folder(scratch, listed.name);
  const std::string fetched_sha256 = index.fetch(listed, path, [&](const std::string& sha256) {
    if (!a_store_has_hash(destinations, listed.name, sha256)) return false;
    log_info("the index's hash is out of date; the download has the checksum that a store records");
    tally.pages_are_stale = true;
    return true;
  });
  Publication edited = prepare_publication(edit_in_scratch(path, hotfix.edit, scratch));
  // A new name must not bring back what was yanked.
  if (edited.name != listed.name) edited.yanked = listed.yanked;
  const auto& [origin, sha256] = tally.results.try_emplace(edited.name, listed.name, edited.sha256).first->second;
  if (sha256 != edited.sha256) fail("both this wheel and `{}` would be published as `{}`", origin, edited.name);

  const std::vector<UploadState> states = allowed_states(hotfix, destinations, edited, fetched_sha256, scratch);
  if (hotfix.keep_in) keep_copy(edited, *hotfix.keep_in);
  if (edited.sha256 != fetched_sha256) tally.pages_are_stale = true;
  for (size_t i = 0; i < states.size(); ++i) destinations[i].prepare(edited, states[i]);
  for (size_t i = 0; i < states.size(); ++i) destinations[i].publish(edited, states[i]);
  if (std::ranges::all_of(states, &UploadState::complete)) {
    ++tally.in_place;
  } else {
    ++tally.sent;
  }
}

void log_summary(const Tally& tally, const Hotfix& hotfix) {
  const bool dry_run = hotfix.publishing.dry_run;
  log_info("{} {}, {} already in every store, {} failed.", counted(tally.sent, "wheel", "wheels"),
           dry_run ? "would be published" : "published", tally.in_place, tally.failed.size());
  if (!tally.failed.empty()) {
    log_info("Failed: {}. Once the cause is gone, the same command finishes the job.", join_quoted(tally.failed));
  }
  if (tally.in_no_store > 0) {
    log_warning("no store held {} that the index lists; its users get the fix only if it serves from a `--store`",
                counted(tally.in_no_store, "wheel", "wheels"));
  }
  if (dry_run) {
    log_info("This was a dry run: nothing was uploaded.");
  } else if (!hotfix.publishing.pages && (tally.pages_are_stale || tally.sent > 0)) {
    log_info("The index's pages need rebuilding: until then, installers {}. `truewheel index pages` does that.",
             hotfix.edit.build_tag ? "do not see the new wheels" : "refuse a wheel whose hash has changed");
  }
}

}  // namespace

ExitStatus run_hotfix(const Hotfix& hotfix, const PackageIndex& index, std::vector<ListedFile> wheels) {
  if (hotfix.edit.build_tag) wheels = wheels_to_outrank(wheels, *hotfix.edit.build_tag);
  if (hotfix.keep_in) make_folders(*hotfix.keep_in);
  // Wrong keys or a wrong address should show before the first gigabyte is fetched.
  std::deque<Destination> destinations = open_destinations(hotfix.stores, hotfix.publishing);
  Tally tally;
  for (size_t i = 0; i < wheels.size(); ++i) {
    log_info("[{}/{}] {}", i + 1, wheels.size(), wheels[i].name);
    try {
      fix_wheel(hotfix, index, wheels[i], destinations, tally);
    } catch (const Error& error) {
      log_line(LogLevel::error, error.what());
      tally.failed.push_back(wheels[i].name);
    }
  }
  std::ranges::for_each(destinations, &Destination::finish);
  log_summary(tally, hotfix);
  return tally.failed.empty() ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace truewheel
