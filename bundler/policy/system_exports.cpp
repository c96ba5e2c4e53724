// Reads the tables in exports/, which ci/export_tables.py writes from real packages. A table names its libraries, each
// with its architectures. Then come groups: the places that define some names, and those names, indented.
//
//   library libm.so.6 aarch64 i686 x86_64
//
//   from libm.so.6 @@GLIBC_2.29 @GLIBC_2.0:i686 @GLIBC_2.17:aarch64
//    exp log pow
//
// An import with no version can take `@@`, and cannot take `@`. A version with no list holds on all the architectures.
// musl has no symbol versions; its table gives in their place the release that brought the name.
#include "bundler/policy/system_exports.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/name_index.h"

namespace truewheel {
namespace {

constexpr std::string_view musl_itself = "libc.so";

bool is_listed_in(std::string_view list, char separator, std::string_view word) {
  while (!list.empty()) {
    if (take_until(list, separator) == word) return true;
  }
  return false;
}

/// The part of the tables that holds for one target.
class ExportTable {
 public:
  explicit ExportTable(const Target& target) : architecture_(target.architecture->name) {
    static const std::map<std::string_view, std::string_view> texts{
#include "embedded/exports.inc"
    };
    if (target.libc == Libc::musl) {
      read(texts.at("musl"));
    } else {
      read(texts.at("glibc"));
      read(texts.at("gcc"));
    }
    read(texts.at("zlib"));
    plain_names_ = index_names(false);
  }

  bool has_library(std::string_view name) const { return libraries_.contains(name); }
  bool has_version(std::string_view name) const { return versions_.contains(name); }

  std::vector<SystemExport> places_of(std::string_view symbol) const {
    std::vector<SystemExport> places;
    for (const uint32_t group : index_for(symbol).numbers_of(symbol)) {
      places.insert(places.end(), groups_[group].begin(), groups_[group].end());
    }
    return places;
  }

 private:
  void read(std::string_view text) {
    while (!text.empty()) {
      std::string_view line = take_until(text, '\n');
      if (line.empty()) {
        groups_.emplace_back();
        continue;
      }
      const std::string_view keyword = take_until(line, ' ');
      if (keyword == "library") read_library(line);
      if (keyword == "from") read_places(line);
      if (keyword.empty() && !groups_.back().empty()) name_lines_.emplace_back(line, groups_.size() - 1);
    }
  }

  void read_library(std::string_view line) {
    const std::string_view library = take_until(line, ' ');
    if (is_listed_in(line, ' ', architecture_)) libraries_.insert(library);
  }

  void read_places(std::string_view line) {
    const std::string_view library = take_until(line, ' ');
    if (!has_library(library)) return;
    while (!line.empty()) {
      std::string_view architectures = take_until(line, ' ');
      std::string_view version = take_until(architectures, ':');
      if (!architectures.empty() && !is_listed_in(architectures, ',', architecture_)) continue;
      const bool is_default = version.starts_with("@@");
      version.remove_prefix(is_default ? 2 : 1);
      groups_.back().push_back({library, version, is_default});
      if (!version.empty() && library != musl_itself) versions_.insert(version);
    }
  }

  static bool is_of_cpp(std::string_view name) { return name.starts_with("_Z"); }

  NameIndex index_names(bool of_cpp) const {
    std::vector<NameIndex::Entry> entries;
    entries.reserve(name_lines_.size());
    for (auto [line, group] : name_lines_) {
      while (!line.empty()) {
        if (const std::string_view name = take_until(line, ' '); is_of_cpp(name) == of_cpp)
          entries.push_back({name, group});
      }
    }
    return NameIndex(std::move(entries));
  }

  /// Most names are C++'s, and a wheel written in C never asks for one.
  const NameIndex& index_for(std::string_view name) const {
    if (!is_of_cpp(name)) return plain_names_;
    std::call_once(cpp_names_indexed_, [this] { cpp_names_ = index_names(true); });
    return cpp_names_;
  }

  std::string_view architecture_;
  std::set<std::string_view> libraries_;
  std::set<std::string_view> versions_;
  std::vector<std::vector<SystemExport>> groups_;
  std::vector<std::pair<std::string_view, uint32_t>> name_lines_;  // Each with the number of its group.
  NameIndex plain_names_;
  mutable NameIndex cpp_names_;
  mutable std::once_flag cpp_names_indexed_;
};

const ExportTable& export_table(const Target& target) {
  static std::mutex mutex;
  static std::map<std::pair<const Architecture*, Libc>, ExportTable> read;
  const std::scoped_lock lock(mutex);
  return read.try_emplace({target.architecture, target.libc}, target).first->second;
}

}  // namespace

bool has_export_table(const Target& target, std::string_view library) {
  const bool is_musl =
      target.libc == Libc::musl &&
      (is_reserved_by_musl(library) || library == base_name(loader_path(*target.architecture, Libc::musl)));
  return export_table(target).has_library(is_musl ? musl_itself : library);
}

bool is_tabled_version(const Target& target, std::string_view version) {
  return export_table(target).has_version(version);
}

std::vector<SystemExport> system_exports(const Target& target, std::string_view symbol) {
  std::vector<SystemExport> places = export_table(target).places_of(symbol);
  for (SystemExport& place : places) {
    if (place.library == musl_itself) place.version = {};
  }
  return places;
}

std::optional<std::string_view> first_musl_with(const Target& target, std::string_view symbol) {
  for (const SystemExport& place : export_table(target).places_of(symbol)) {
    if (place.library == musl_itself && !place.version.empty()) return place.version;
  }
  return std::nullopt;
}

}  // namespace truewheel
