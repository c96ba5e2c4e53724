#include "bundler/policy/known_paths.h"

#include <algorithm>
#include <map>
#include <optional>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/library_names.h"

namespace truewheel {
namespace {

using PathGlobs = std::vector<std::string>;

struct KnownPath {
  PathGlobs libraries;
  std::optional<PathKind> kind;  // Nothing for a library to keep quiet about.
  PathGlobs paths;
  std::string suffix;
  NeededPath remedy;
};

KnownPath parse_known_path(std::string_view line) {
  const std::map<std::string, std::optional<PathKind>> kinds{{"plugins", PathKind::plugins},
                                                             {"data", PathKind::data},
                                                             {"certificates", PathKind::certificates},
                                                             {"prefix", PathKind::prefix},
                                                             {"none", std::nullopt}};
  constexpr size_t column_count = 6;
  std::vector<std::string> columns = split_list(line, " ");
  columns.resize(column_count);
  const auto list = [&](size_t column) { return split_list(columns[column] == "-" ? "" : columns[column], ","); };
  std::string_view suffix = columns[2];
  const PathGlobs paths = split_list(take_until(suffix, '+'), ",");
  return {list(0),
          kinds.at(columns[1]),
          paths,
          std::string(suffix),
          {.variables = list(3), .include = list(4), .exclude = list(5)}};
}

const std::vector<KnownPath>& known_paths() {
  static const std::vector<KnownPath> rows = [] {
    const std::map<std::string_view, std::string_view> tables{
#include "embedded/policies.inc"
    };
    std::vector<KnownPath> parsed;
    for (const std::string_view line : split_lines(tables.at("compiled_paths"))) {
      if (!line.empty() && !line.starts_with('#')) parsed.push_back(parse_known_path(line));
    }
    return parsed;
  }();
  return rows;
}

std::vector<const KnownPath*> rows_for(const std::string& file) {
  const std::string name = name_without_hashes(base_name(file));
  std::vector<const KnownPath*> rows;
  for (const KnownPath& row : known_paths()) {
    if (any_glob_matches(row.libraries, name)) rows.push_back(&row);
  }
  return rows;
}

/// Not a pattern, nor the end of a path that is put together at run time, nor a part of every system.
bool is_installation_path(const std::string& path) {
  static const PathGlobs others{"/proc/*",  "/sys/*", "/dev/*",  "/run/*",  "/var/run/*",          "/var/tmp*",
                                "/share/*", "*XXXX",  "*[%?*]*", "*[$;{]*", "/usr/share/terminfo", "/usr/lib/terminfo"};
  return (path == "/usr" || path.rfind('/') > 0) && !any_glob_matches(others, path);
}

/// The paths below a prefix are longer than it is, and so are most others.
std::optional<std::string> likely_prefix(const std::vector<std::string>& paths) {
  static const PathGlobs others{"/etc/*", "/bin/*", "/lib/*", "/lib64/*", "/var/*", "/usr/bin/*", "/usr/tmp"};
  std::optional<std::string> shortest;
  for (const std::string& path : paths) {
    if (!any_glob_matches(others, path) && (!shortest || path.size() < shortest->size())) shortest = path;
  }
  return shortest;
}

std::optional<NeededPath> known_path_among(const KnownPath& row, std::vector<std::string> paths) {
  std::erase_if(paths, [&](const std::string& path) { return !any_glob_matches(row.paths, path); });
  if (!row.kind || paths.empty()) return std::nullopt;
  const std::optional<std::string> path = row.kind == PathKind::prefix ? likely_prefix(paths) : paths.front();
  if (!path) return std::nullopt;
  NeededPath needed = row.remedy;
  needed.kind = *row.kind;
  needed.path = *path + row.suffix;
  return needed;
}

bool looks_like_certificates(const std::string& path) {
  static const PathGlobs files{"*ca-bundle.crt", "*ca-bundle.pem", "*/ca-certificates.crt", "*/cert.pem",
                               "*/cacert.pem"};
  return any_glob_matches(files, path);
}

/// A library that has the places of both Debian and Red Hat tries them all.
bool seeks_certificates_everywhere(const std::vector<std::string>& paths) {
  const auto has_below = [&](std::string_view folder) {
    return std::ranges::any_of(paths, [&](const std::string& path) { return path.starts_with(folder); });
  };
  return has_below("/etc/ssl/") && has_below("/etc/pki/");
}

/// Sources are named in assertions, and the other folders here belong to the user's system or its desktop.
bool looks_incidental(const std::string& path) {
  static const PathGlobs others = split_list(
      "*.c *.cc *.cpp *.cxx *.h *.hh *.hpp *.inc *.def *.tcc *.cu *.cuh *.rs* *.go *.py *.[fF] *.[fF]90 */include/* "
      "*/src/* */debug */debug/* */locale */locale/* */zoneinfo* */terminfo */doc */doc/* */man */info */fonts* "
      "*/icons* */pixmaps* */themes* */applications* */mime* */metainfo* */color/* */X11/* */xml/* */pkgconfig* "
      "*/misc/pci.ids* */hwdata/* */glvnd/* */vulkan/* */drirc.d */dri */gcc/* */lib/modules* */systemd/* */udev/* "
      "/var/* */share/factory* */cursors*",
      " ");
  return any_glob_matches(others, path);
}

bool looks_like_data(const std::string& path) {
  return has_text(path, "/share/");
}

/// A folder below `lib` that is called so, or is named after the library.
bool looks_like_plugins(const std::string& path, const std::string& library) {
  const size_t lib = std::min(path.rfind("/lib/"), path.rfind("/lib64/"));
  if (lib == std::string::npos || (lib == 0 && !has_text(path, "-linux-"))) return false;
  const std::string below = lowercase(path.substr(lib + 1));
  if (has_text(base_name(below), ".so")) return false;
  const std::string own_name = lowercase(stem_of(library)).substr(library.starts_with("lib") ? 3 : 0);
  return has_text(below, "plugin") || has_text(below, "modules") || base_name(below) == own_name ||
         base_name(below) == "lib" + own_name;
}

std::vector<NeededPath> guessed_paths(const std::string& library, const std::vector<std::string>& paths) {
  std::map<PathKind, std::string> by_kind;
  for (const std::string& path : paths) {
    if (looks_like_certificates(path)) {
      if (!seeks_certificates_everywhere(paths)) by_kind.try_emplace(PathKind::certificates, path);
    } else if (looks_like_data(path) && !looks_incidental(path)) {
      by_kind.try_emplace(PathKind::data, path);
    } else if (looks_like_plugins(path, library) && !looks_incidental(path)) {
      by_kind.try_emplace(PathKind::plugins, path);
    }
  }
  std::vector<NeededPath> needed;
  needed.reserve(by_kind.size());
  for (const auto& [kind, path] : by_kind) needed.push_back({.kind = kind, .path = path});
  return needed;
}

}  // namespace

bool has_known_paths(const std::string& file) {
  return std::ranges::any_of(rows_for(file), [](const KnownPath* row) { return row->kind.has_value(); });
}

std::vector<NeededPath> needed_paths(const std::string& file, const std::vector<std::string>& paths) {
  std::vector<std::string> candidates;
  std::ranges::copy_if(paths, std::back_inserter(candidates), is_installation_path);
  const std::vector<const KnownPath*> rows = rows_for(file);
  if (rows.empty()) return guessed_paths(name_without_hashes(base_name(file)), candidates);
  std::vector<NeededPath> needed;
  for (const KnownPath* row : rows) {
    if (std::optional<NeededPath> path = known_path_among(*row, candidates)) needed.push_back(std::move(*path));
  }
  return needed;
}

}  // namespace truewheel
