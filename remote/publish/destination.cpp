#include "remote/publish/destination.h"

#include <utility>

#include "base/bytes/digest.h"
#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/system/scratch.h"
#include "remote/pages/file_facts.h"
#include "remote/pages/layout.h"
#include "remote/store/attributes.h"
#include "remote/store/backup.h"

namespace truewheel {
namespace {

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

Presence metadata_presence(const Store& store, const Publication& publication, const UploadState& state) {
  return presence_of(store, state.metadata_object(), publication.metadata.size(), to_hex(sha256(publication.metadata)));
}

}  // namespace

Destination::Destination(const Store& store, const PublishOptions& options) : store_(store), options_(options) {
  require_bucket(store);
  if (options.pages) pages_.emplace(store, *options.pages);
  if (!options.backup) return;
  bucket_ = locate_bucket(store);
  backup_prefix_ = prefix_of_folder(*bucket_, *options.backup, "--backup");
  if (backup_prefix_ == bucket_->prefix) refuse("`--backup` must name another folder than that of `--store`");
}

std::string Destination::object_of(const std::string& wheel) {
  return pages_ ? pages_->object_of(wheel) : wheel;
}

UploadState Destination::state_of(const Publication& publication) {
  UploadState state{.object = object_of(publication.name)};
  if (bucket_ && IndexLayout{.files_prefix = bucket_->prefix}.project_of_key(backup_prefix_ + publication.name)) {
    refuse("`--backup` names the folder of the project, where its page would list the backup of `{}`",
           publication.name);
  }
  state.wheel = presence_of(store_, state.object, publication.size, publication.sha256);
  state.metadata = metadata_presence(store_, publication, state);
  return state;
}

std::string Destination::describe_conflict(const UploadState& state) const {
  return fmt::format("store {} already has a different `{}`; `--overwrite` replaces it", store_.name,
                     state.wheel == Presence::different ? state.object : state.metadata_object());
}

void Destination::prepare(const Publication& publication, const UploadState& state) {
  if (pages_ && !options_.dry_run && !state.complete()) pages_->prepare(publication.name);
}

void Destination::publish(const Publication& publication, const UploadState& state) {
  if (bucket_ && state.wheel == Presence::different) back_up(state.object);
  if (pages_ && !options_.dry_run) {
    send_under_live_pages(publication, state);
  } else {
    send_objects(publication, state, {});
  }
  if (!pages_) return;
  if (options_.dry_run && !state.complete()) {
    pages_->print_plan(publication.name);
  } else {
    pages_->list(publication.name);
  }
}

void Destination::finish() const {
  if (pages_) pages_->warn_of_unhashed();
}

void Destination::back_up(const std::string& object) const {
  if (const auto key = back_up_object(*bucket_, object, backup_prefix_, options_.part_size, options_.dry_run)) {
    print_data(fmt::format("{} {}\n", options_.dry_run ? "would back up to" : "backed up to", bucket_->top.url(*key)));
  }
}

void Destination::send_under_live_pages(const Publication& publication, const UploadState& state) {
  if (!state.replaces()) return send_objects(publication, state, {});
  bool withdrawn = false;
  try {
    send_objects(publication, state, [&] {
      if (!std::exchange(withdrawn, true)) pages_->withdraw(publication.name);
    });
  } catch (const Error&) {
    try {
      if (withdrawn) pages_->list(publication.name);
    } catch (const Error& error) {
      log_warning("the page may list `{}` without its hashes: {}", publication.name, error.what());
    }
    throw;
  }
}

void Destination::send_objects(const Publication& publication, const UploadState& state,
                               const std::function<void()>& before_replacing) const {
  const File wheel = File::open(publication.path);
  const MemorySource metadata(publication.metadata);
  Upload wheel_upload{
      .object = state.object, .bytes = wheel, .sha256 = publication.sha256, .before_it_appears = before_replacing};
  Upload metadata_upload{.object = state.metadata_object(),
                         .bytes = metadata,
                         .sha256 = to_hex(sha256(publication.metadata)),
                         .before_it_appears = before_replacing};
  if (!state.complete()) {
    wheel_upload.attributes = attributes_to_keep(store_, wheel_upload.object);
    metadata_upload.attributes = attributes_to_keep(store_, metadata_upload.object);
    if (publication.yanked) wheel_upload.attributes.merge(yank_mark(*publication.yanked));
    // Whoever may read a wheel must be able to read its new metadata.
    if (state.metadata == Presence::absent && wheel_upload.attributes.contains(acl_header)) {
      metadata_upload.attributes[acl_header] = wheel_upload.attributes.at(acl_header);
    }
  }
  send_unless_present(wheel_upload, state.wheel);

  // The wheel goes first, and then we look again: PyTorch's bucket deletes the metadata of each wheel that arrives.
  const bool sent = state.wheel != Presence::same && !options_.dry_run;
  send_unless_present(metadata_upload, sent ? metadata_presence(store_, publication, state) : state.metadata);
}

void Destination::send_unless_present(Upload upload, Presence presence) const {
  const bool dry_run = options_.dry_run;
  std::string_view verb = "unchanged";
  if (presence != Presence::same) {
    upload.replace = presence == Presence::different && options_.overwrite;
    if (!dry_run) upload_object(store_, upload, options_.part_size);
    if (presence == Presence::absent) verb = dry_run ? "would upload" : "uploaded";
    if (presence == Presence::different) verb = dry_run ? "would replace" : "replaced";
  } else if (const AclChange change = apply_acl(store_, upload.object, dry_run); change == AclChange::made) {
    verb = dry_run ? "would set the ACL of" : "set the ACL of";
  } else if (change == AclChange::unsupported) {
    log_warning("store {} does not implement ACLs, so `{}` was not made {}", store_.name, upload.object, store_.acl);
  }
  print_data(fmt::format("{} {}\n", verb, store_.url(upload.object)));
}

std::deque<Destination> open_destinations(const std::vector<Store>& stores, const PublishOptions& options) {
  std::deque<Destination> destinations;
  for (const Store& store : stores) destinations.emplace_back(store, options);
  return destinations;
}

}  // namespace truewheel
