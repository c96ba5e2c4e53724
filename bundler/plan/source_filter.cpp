#include "bundler/plan/source_filter.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"

namespace truewheel {
namespace {

/// Goes through a source as a repair would, and copies nothing.
class SourceSurvey {
 public:
  SourceSurvey(const NeededPath& needed, const Sysroot& sysroot)
      : rule_{.dest = "copy", .include = needed.include, .exclude = needed.exclude}, sysroot_(sysroot) {
    if (const std::optional<std::string> source = sysroot.find(needed.path)) visit(*source, rule_.dest, 0);
  }

  bool has_file() const { return has_file_; }
  std::vector<std::string> used_includes() const { return used(rule_.include); }
  std::vector<std::string> used_excludes() const { return used(rule_.exclude); }

 private:
  void visit(const std::string& path, const std::string& member, int depth) {  // NOLINT(misc-no-recursion)
    constexpr size_t most_entries = 100'000;
    if (has_file_ && rule_.include.empty() && rule_.exclude.empty()) return;
    if (depth > deepest_source_folder || ++entries_ > most_entries || !filter_.may_hold_wanted(member)) return;
    const std::optional<std::string> source = sysroot_.resolve(path);
    if (source && is_folder(*source)) {
      for (const std::string& name : list_named_folder(*source)) {
        visit(join_path(*source, name), join_path(member, name), depth + 1);
      }
    } else if (source && filter_.takes(member)) {
      has_file_ = true;
    }
  }

  std::vector<std::string> used(const std::vector<std::string>& globs) const {
    std::vector<std::string> matched;
    std::ranges::copy_if(globs, std::back_inserter(matched),
                         [&](const std::string& glob) { return filter_.has_matched(glob); });
    return matched;
  }

  FileRule rule_;
  const Sysroot& sysroot_;
  SourceFilter filter_{rule_};
  size_t entries_ = 0;
  bool has_file_ = false;
};

}  // namespace

bool SourceFilter::may_hold_wanted(const std::string& member) {
  const std::string path = inner_path(member);
  if (path.empty()) return true;
  if (count_matches(rule_.exclude, path)) return false;
  const auto leads_there = [&](const std::string& glob) {
    const std::string start = glob.substr(0, glob.find_first_of("*?["));
    return path.starts_with(start) || start.starts_with(path + "/");
  };
  return rule_.include.empty() || std::ranges::any_of(rule_.include, leads_there);
}

bool SourceFilter::count_held(const std::string& member) {
  return member != rule_.dest && count_matches(rule_.include, inner_path(member));
}

std::string SourceFilter::inner_path(const std::string& member) const {
  return member.substr(std::min(member.size(), rule_.dest.size() + 1));
}

bool SourceFilter::count_matches(const std::vector<std::string>& globs, const std::string& path) {
  bool has_match = false;
  for (const std::string& glob : globs) {
    if (!glob_covers(glob, path)) continue;
    matched_.insert(&glob);
    has_match = true;
  }
  return has_match;
}

bool fit_to_machine(NeededPath& needed, const Sysroot& sysroot) {
  try {
    const SourceSurvey survey(needed, sysroot);
    if (!survey.has_file()) return false;
    NeededPath fitted = needed;
    fitted.include = survey.used_includes();
    fitted.exclude = SourceSurvey(fitted, sysroot).used_excludes();  // Fewer folders are read now.
    needed = std::move(fitted);
  } catch (const Error& error) {
    log_debug("{}", error.what());  // What cannot be read may well be there.
  }
  return true;
}

}  // namespace truewheel
