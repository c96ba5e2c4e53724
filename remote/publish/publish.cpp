#include "remote/publish/publish.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

struct PlannedUpload {
  Destination* destination;
  const Publication* publication;
  UploadState state;
};

std::vector<Publication> prepare_publications(const std::vector<std::string>& paths, const PublishCheck& check) {
  std::vector<Publication> publications;
  publications.reserve(paths.size());
  for (const std::string& path : paths) publications.push_back(prepare_publication(path, &check));

  for (const Publication& publication : publications) {
    if (std::ranges::count(publications, publication.name, &Publication::name) > 1) {
      refuse("two of the wheels are named `{}`", publication.name);
    }
  }
  if (const auto failing = static_cast<size_t>(std::ranges::count_if(publications, &Publication::fails_check))) {
    const std::string verdict = counted(failing, "wheel fails", "wheels fail");
    if (check.is_fatal) fail("{} `check`, so nothing was uploaded", verdict);
    log_info("{} `check`. That stops an upload only with `--check`.", verdict);
  }
  return publications;
}

std::vector<PlannedUpload> plan_uploads(const std::vector<Publication>& publications,
                                        std::deque<Destination>& destinations, bool overwrite) {
  std::vector<PlannedUpload> uploads;
  Problems conflicts;
  for (const Publication& publication : publications) {
    for (Destination& destination : destinations) {
      const UploadState state = destination.state_of(publication);
      if (state.replaces() && !overwrite) conflicts.add("{}", destination.describe_conflict(state));
      uploads.push_back({&destination, &publication, state});
    }
  }
  conflicts.raise_if_any();
  return uploads;
}

}  // namespace

void publish_wheels(const std::vector<std::string>& paths, const std::vector<Store>& stores,
                    const PublishOptions& options, const PublishCheck& check) {
  const std::vector<Publication> publications = prepare_publications(paths, check);
  std::deque<Destination> destinations = open_destinations(stores, options);
  const std::vector<PlannedUpload> uploads = plan_uploads(publications, destinations, options.overwrite);

  for (const auto& [destination, publication, state] : uploads) destination->prepare(*publication, state);
  for (const auto& [destination, publication, state] : uploads) destination->publish(*publication, state);
  std::ranges::for_each(destinations, &Destination::finish);
  const bool changed = std::ranges::any_of(uploads, [](const auto& upload) { return !upload.state.complete(); });
  if (changed && !options.dry_run && !options.pages) {
    log_info(
        "The index's pages need rebuilding, to list these wheels and their hashes. `truewheel index pages` does that.");
  }
}

}  // namespace truewheel
