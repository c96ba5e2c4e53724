#include "base/text/path_walk.h"

#include <deque>

#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {

WalkedPath walk_path(std::string_view path, const std::function<PathEntry(const std::string& place)>& look_at) {
  const std::vector<std::string> parts = split(path, '/');
  std::deque<std::string> pending(parts.begin(), parts.end());
  WalkedPath walked;
  while (!pending.empty() && walked.end == WalkedPath::End::found) {
    const std::string part = std::move(pending.front());
    pending.pop_front();
    if (part.empty() || part == ".") continue;
    if (part == "..") {
      walked.place = folder_of(walked.place);
      continue;
    }
    const std::string next = join_path(walked.place, part);
    const PathEntry entry = look_at(next);
    if (!entry.exists) {
      walked.end = WalkedPath::End::absent;
    } else if (!entry.link_target) {
      walked.place = next;
    } else if (walked.links.size() == max_link_hops) {
      walked.end = WalkedPath::End::cycle;
    } else {
      walked.links.push_back(next);
      if (entry.link_target->starts_with('/')) walked.place.clear();
      const std::vector<std::string> more = split(*entry.link_target, '/');
      pending.insert(pending.begin(), more.begin(), more.end());
    }
  }
  return walked;
}

}  // namespace truewheel
