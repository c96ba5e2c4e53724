#include "remote/store/publish.h"

#include <algorithm>

#include "base/bytes/digest.h"
#include "base/log/log.h"
#include "base/system/scratch.h"
#include "base/text/posix_path.h"
#include "remote/store/attributes.h"
#include "remote/store/upload.h"
#include "repair/wheel/scan.h"

namespace truewheel {
namespace {

std::string metadata_name(const Publication& publication) {
  return publication.name + ".metadata";
}

Presence presence_of(const Store& store, const std::string& object, uint64_t size, const std::string& sha256) {
  std::optional<StoredObject> stored = find_object(store, object);
  if (!stored) return Presence::absent;
  if (stored->size != size) return Presence::different;
  if (stored->sha256.empty()) {
    ScratchFolder scratch;
    stored->sha256 = download_object(store, object, size, scratch.new_path());
  }
  return stored->sha256 == sha256 ? Presence::same : Presence::different;
}

Presence metadata_presence(const Store& store, const Publication& publication) {
  return presence_of(store, metadata_name(publication), publication.metadata.size(),
                     to_hex(sha256(publication.metadata)));
}

void send_unless_present(const Store& store, Upload upload, Presence presence, const PublishOptions& options) {
  std::string_view verb = "unchanged";
  if (presence != Presence::same) {
    upload.replace = presence == Presence::different && options.overwrite;
    if (!options.dry_run) upload_object(store, upload, options.part_size);
    if (presence == Presence::absent) verb = options.dry_run ? "would upload" : "uploaded";
    if (presence == Presence::different) verb = options.dry_run ? "would replace" : "replaced";
  } else if (apply_acl(store, upload.object, options.dry_run)) {
    verb = options.dry_run ? "would set the ACL of" : "set the ACL of";
  }
  print_data(fmt::format("{} {}\n", verb, store.url(upload.object)));
}

void require_sound_members(const std::string& path) {
  const Wheel wheel = Wheel::open(path);
  with_context(base_name(path), [&] {
    Scan scan = scan_wheel(wheel, ScanDepth::everything);
    // An odd ELF file that arrived intact is for `check` to report.
    std::erase_if(scan.contents.archive.damaged, [](const DamagedMember& damaged) { return damaged.in_elf; });
    scan.require_intact();
  });
}

}  // namespace

Publication prepare_publication(const std::string& path) {
  std::string metadata = read_wheel_metadata(path);
  require_sound_members(path);
  const File file = File::open(path);
  return {path, base_name(path), file.size(), to_hex(digest_of(file)), std::move(metadata)};
}

UploadState upload_state(const Store& store, const Publication& publication) {
  return {.store = &store,
          .wheel = presence_of(store, publication.name, publication.size, publication.sha256),
          .metadata = metadata_presence(store, publication)};
}

std::string describe_conflict(const UploadState& state, const Publication& publication) {
  return fmt::format("store {} already has a different `{}`; `--overwrite` replaces it", state.store->name,
                     state.wheel == Presence::different ? publication.name : metadata_name(publication));
}

void upload_missing(const UploadState& state, const Publication& publication, const PublishOptions& options) {
  const Store& store = *state.store;
  const File wheel = File::open(publication.path);
  const MemorySource metadata(publication.metadata);
  Upload wheel_upload{.object = publication.name, .bytes = wheel, .sha256 = publication.sha256};
  Upload metadata_upload{
      .object = metadata_name(publication), .bytes = metadata, .sha256 = to_hex(sha256(publication.metadata))};
  if (!state.complete()) {
    wheel_upload.attributes = attributes_to_keep(store, wheel_upload.object);
    metadata_upload.attributes = attributes_to_keep(store, metadata_upload.object);
    // Whoever may read a wheel must be able to read its new metadata.
    if (state.metadata == Presence::absent && wheel_upload.attributes.contains(acl_header)) {
      metadata_upload.attributes[acl_header] = wheel_upload.attributes.at(acl_header);
    }
  }
  send_unless_present(store, wheel_upload, state.wheel, options);

  // The wheel goes first, and then we look again: PyTorch's bucket deletes the metadata of each wheel that arrives.
  const bool sent = state.wheel != Presence::same && !options.dry_run;
  send_unless_present(store, metadata_upload, sent ? metadata_presence(store, publication) : state.metadata, options);
}

void publish_wheels(const std::vector<std::string>& paths, const std::vector<Store>& stores,
                    const PublishOptions& options) {
  std::vector<Publication> publications;
  publications.reserve(paths.size());
  for (const std::string& path : paths) publications.push_back(prepare_publication(path));

  for (const Publication& publication : publications) {
    if (std::ranges::count(publications, publication.name, &Publication::name) > 1) {
      refuse("two of the wheels are named `{}`", publication.name);
    }
  }

  for (const Store& store : stores) require_bucket(store);
  std::vector<std::pair<UploadState, const Publication*>> states;
  Problems conflicts;
  for (const Publication& publication : publications) {
    for (const Store& store : stores) {
      const UploadState state = upload_state(store, publication);
      if (state.replaces() && !options.overwrite) conflicts.add("{}", describe_conflict(state, publication));
      states.emplace_back(state, &publication);
    }
  }
  conflicts.raise_if_any();

  for (const auto& [state, publication] : states) upload_missing(state, *publication, options);
  const bool changed = std::ranges::any_of(states, [](const auto& entry) { return !entry.first.complete(); });
  if (changed && !options.dry_run) {
    log_info("The index's pages need rebuilding, to list these wheels and their hashes.");
  }
}

}  // namespace truewheel
