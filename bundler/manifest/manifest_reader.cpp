#include "bundler/manifest/manifest_reader.h"

#include <utility>

#include "base/sizes/sizes.h"
#include "base/system/file.h"
#include "base/system/text_file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/gpu/gpu.h"
#include "bundler/machine/named_places.h"
#include "bundler/manifest/conditions.h"
#include "bundler/manifest/declarations_file.h"
#include "bundler/manifest/gpu_targets.h"
#include "bundler/manifest/profiles.h"
#include "formats/python/requirement.h"

namespace truewheel {
namespace {

constexpr uint64_t max_manifest_size = 4 << 20;

/// The names that `*` stands for in a path such as `lib/*/libomp.so`.
std::vector<std::string> folders_matching(const std::string& path, const Sysroot& sysroot) {
  std::vector<std::string> names = list_named_folder(sysroot.find(path.substr(0, path.find("/*/"))).value_or(""));
  std::erase_if(names,
                [&](const std::string& name) { return !sysroot.find(replace_all(path, "/*/", "/" + name + "/")); });
  return names;
}

class ManifestReader {
 public:
  ManifestReader(const ConditionFacts& facts, Purpose purpose, Manifest& manifest, Problems& problems)
      : facts_(facts), purpose_(purpose), manifest_(manifest), problems_(problems) {}

  void read_profile(const std::string& name) {
    const std::string file = "profile " + lowercase(name);
    const toml::table document = parse_toml(profile_text(name), file);
    ManifestReader reader(facts_, purpose_, manifest_, problems_);
    reader.kind_ = Origin::Kind::profile;
    reader.read(TomlTable(document, file, problems_));
  }

  void read_file(const std::string& path) {
    const std::string text = read_text_file(path, max_manifest_size);
    if (trim(text).empty()) {
      fail("the manifest `{}` is empty; to declare nothing on purpose, put a comment in it", path);
    }
    const toml::table document = parse_toml(text, path);
    const toml::table* table = document["tool"]["truewheel"].as_table();
    if (table == nullptr && lowercase(base_name(path)) == "pyproject.toml") fail("{} has no `[tool.truewheel]`", path);
    folder_ = folder_of(absolute_path(path));
    read(TomlTable(table != nullptr ? *table : document, path, problems_));
  }

 private:
  void read(const TomlTable& top) {
    top.allow_only({"profile", "extend", "lib-dir", "rename", "runpath", "exclude", "optional-members",
                    "optional-plugins", "fixed-folders", "refuse", "search", "library", "file", "sibling",
                    "search-path", "gpu-archs", "optional-gpu-code", "gpu-gap", "max-size"});
    if (top.has("profile")) extend(top);
    for (const TomlTable& table : applying(top, "extend", {"profile"})) extend(table);
    if (top.has("lib-dir")) manifest_.lib_dir = inner_path(top, "lib-dir");
    const std::vector<std::string> search = search_folders(top);
    manifest_.search.insert(manifest_.search.begin(), search.begin(), search.end());
    manifest_.rename = top.flag("rename").value_or(manifest_.rename);
    manifest_.runpath = top.flag("runpath").value_or(manifest_.runpath);
    read_patterns(top, "exclude", manifest_.exclude);
    read_patterns(top, "optional-members", manifest_.optional_members);
    read_patterns(top, "optional-plugins", manifest_.optional_plugins);
    if (top.has("fixed-folders")) read_fixed_folders(top);
    if (top.has("gpu-archs")) read_gpu_archs(top);
    manifest_.optional_gpu_code = top.flag("optional-gpu-code").value_or(manifest_.optional_gpu_code);
    for (const TomlTable& table : applying(top, "gpu-gap", {"members", "built-for", "containers", "gpu-archs"})) {
      read_gpu_gap(table);
    }
    if (top.has("max-size")) read_max_size(top);
    for (const TomlTable& table : applying(top, "refuse", {"reason"})) {
      table.complain("", table.required_text("reason"));
    }
    std::vector<LibraryRule> libraries;
    for (const TomlTable& table :
         applying(top, "library",
                  {"name", "aliases", "needed-by", "search", "dest", "optional", "rename", "use-soname", "preload"})) {
      libraries.push_back(read_library(table));
    }
    manifest_.add(std::move(libraries));
    for (const TomlTable& table : applying(top, "file",
                                           {"source", "dest", "executable", "gpu-archs", "every-arch", "optional",
                                            "include", "exclude", "variable"})) {
      read_file_rule(table);
    }
    for (const TomlTable& table :
         applying(top, "sibling", {"distribution", "via", "dir", "libraries", "needed-by", "optional"})) {
      read_sibling(table);
    }
    for (const TomlTable& table : applying(top, "search-path", {"in", "dirs", "each"})) read_search_path(table);
  }

  /// Misspelt keys are reported even in tables that do not apply.
  std::vector<TomlTable> applying(const TomlTable& top, std::string_view name, std::vector<std::string> keys) const {
    keys.emplace_back("when");
    std::vector<TomlTable> tables;
    for (const TomlTable& table : top.tables(name)) {
      table.allow_only(keys);
      if (when_holds(table, facts_, folder_)) tables.push_back(table);
    }
    return tables;
  }

  /// Runs `action`, and turns its error into a complaint at `key`.
  template <typename Action>
  static void at_key(const TomlTable& table, std::string_view key, const Action& action) {
    try {
      action();
    } catch (const Error& error) {
      table.complain(key, error.what());
    }
  }

  void read_patterns(const TomlTable& top, std::string_view key, std::vector<Pattern>& patterns) const {
    for (const std::string& glob : top.texts(key)) patterns.push_back({glob, origin(top, key)});
  }

  void read_fixed_folders(const TomlTable& top) {
    manifest_.finds_fixed_folders = false;
    for (const std::string& folder : top.texts("fixed-folders")) {
      if (!folder.starts_with('/') || has_text(folder, ":")) {
        top.complain("fixed-folders", "a fixed folder must be one absolute path, not `" + folder + "`");
      }
      add_unique(manifest_.fixed_folders, normal_path(folder));
    }
  }

  void read_gpu_archs(const TomlTable& top) {
    Problems unread;
    const std::vector<std::string> lists = top.reporting_to(unread).texts_or_numbers("gpu-archs");
    if (!unread.empty()) {
      // `check` may run without the build's variables, and then has the promise that the repair recorded.
      if (purpose_ == Purpose::repair || manifest_.gpu_archs.empty()) top.texts_or_numbers("gpu-archs");
    } else if (lists.empty()) {
      manifest_.gpu_archs.clear();
    } else if (!join(lists, "").empty()) {  // `${ARCHS:-}` says nothing.
      at_key(top, "gpu-archs", [&] { manifest_.gpu_archs = promised_gpu_names(lists); });
      manifest_.optional_gpu_code = false;
    }
  }

  void read_gpu_gap(const TomlTable& table) {
    GpuGapRule rule{.members = table.texts("members"), .origin = origin(table)};
    if (rule.members.empty()) table.complain("members", "this table needs `members`");
    at_key(table, "gpu-archs",
           [&] { rule.gpu_archs = gpu_names(parse_gpu_lists(table.texts_or_numbers("gpu-archs"))); });
    at_key(table, "built-for", [&] { rule.built_for = parse_target_names(table.texts_or_numbers("built-for")); });
    if (table.has("containers")) {
      const std::vector<std::string> counts = table.texts_or_numbers("containers");
      rule.containers = counts.size() == 1 ? parse_unsigned(counts[0]).value_or(0) : 0;
      if (*rule.containers == 0) table.complain("containers", "`containers` takes one whole number, from 1 on");
    }
    // The gaps that are given take the place of those that the wheel has recorded.
    std::erase_if(manifest_.gpu_gaps, [](const GpuGapRule& any) { return any.origin.kind == Origin::Kind::wheel; });
    manifest_.gpu_gaps.push_back(std::move(rule));
  }

  void read_max_size(const TomlTable& top) {
    const std::vector<std::string> sizes = top.texts_or_numbers("max-size");
    if (sizes.size() > 1) top.complain("max-size", "`max-size` takes one size, not a list");
    if (sizes.size() == 1) at_key(top, "max-size", [&] { manifest_.max_size = parse_size(sizes[0]); });
  }

  void extend(const TomlTable& table) {
    const std::string name = table.required_text("profile");
    if (!name.empty()) at_key(table, "profile", [&] { read_profile(name); });
  }

  /// A manifest may replace what its profile declares. Within one file, that would lose a declaration by accident.
  void require_first(const TomlTable& table, const std::string& what) {
    const auto [earlier, is_first] = declared_at_.emplace(what, table.place());
    if (!is_first) {
      table.complain("", fmt::format("{} is already declared at {}; make them one table", what, earlier->second));
    }
  }

  Origin origin(const TomlTable& table, std::string_view key = "") const { return {kind_, table.place(key)}; }

  std::string machine_path(const std::string& path) const {
    return path.starts_with('/') ? path : join_path(folder_, path);
  }

  static std::string inner_path(const TomlTable& table, std::string_view key) {
    const std::string given = table.required_text(key);
    std::string path = normal_path(given);
    if (!given.empty() && (!is_plain_relative_path(path) || has_text(split(path, '/')[0], ".dist-info"))) {
      table.complain(key, fmt::format("`{}` must be a path inside the wheel, not `{}`", key, given));
    }
    return path;
  }

  std::vector<std::string> search_folders(const TomlTable& table) const {
    std::vector<std::string> folders;
    if (purpose_ == Purpose::repair) folders = table.texts("search");
    for (std::string& folder : folders) {
      folder = machine_path(folder);
      if (kind_ == Origin::Kind::user) require_accessible_place(folder, facts_.sysroot);
    }
    return folders;
  }

  LibraryRule read_library(const TomlTable& table) {
    const std::string name = table.required_text("name");
    LibraryRule rule{.name = base_name(name),
                     .path = has_text(name, "/") ? machine_path(name) : "",
                     .aliases = table.texts("aliases"),
                     .needed_by = table.texts("needed-by"),
                     .dest = table.has("dest") ? inner_path(table, "dest") : "",
                     .optional = table.flag("optional").value_or(false),
                     .rename = table.flag("rename").value_or(false),
                     .use_soname = table.flag("use-soname").value_or(false),
                     .preload = table.flag("preload").value_or(false),
                     .origin = origin(table)};
    std::erase(rule.aliases, rule.name);
    const auto require_file_name = [&](std::string_view key, const std::string& file) {
      if (has_text(file, "/") || !is_plain_relative_path(file)) {
        table.complain(key, "`" + file + "` is not a file name");
      }
    };
    if (!name.empty()) require_file_name("name", rule.name);
    for (const std::string& alias : rule.aliases) require_file_name("aliases", alias);
    rule.search = search_folders(table);
    if (!name.empty()) require_first(table, "the library `" + rule.name + "`");
    return rule;
  }

  static std::vector<std::string> source_globs(const TomlTable& table, std::string_view key) {
    std::vector<std::string> globs = table.texts(key);
    for (std::string& glob : globs) {
      const std::string given = std::exchange(glob, normal_path(glob));
      if (glob.empty() || glob.starts_with('/') || split(glob, '/')[0] == "..") {
        table.complain(key, fmt::format("`{}` takes globs of paths below `source`, not `{}`", key, given));
      }
    }
    if (key == "include" && table.has(key) && globs.empty()) table.complain(key, "`include` is empty");
    return globs;
  }

  std::vector<std::string> variable_names(const TomlTable& table) {
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz0123456789_";
    std::vector<std::string> names;
    for (const std::string& name : table.texts("variable")) add_unique(names, name);
    for (const std::string& name : names) {
      if (lowercase(name).find_first_not_of(letters) != std::string::npos || parse_unsigned(name.substr(0, 1))) {
        table.complain("variable", "`" + name + "` is not the name of a variable");
      } else if (name == "LD_LIBRARY_PATH" || name == "LD_PRELOAD") {
        table.complain("variable", "`" + name + "` is read before Python starts; give the `[[library]]` a `preload`");
      }
      require_first(table, "the variable `" + name + "`");
    }
    return names;
  }

  void read_file_rule(const TomlTable& table) {
    FileRule rule{.dest = inner_path(table, "dest"),
                  .executable = table.flag("executable").value_or(false),
                  .every_arch = table.flag("every-arch").value_or(true),
                  .optional = table.flag("optional").value_or(false),
                  .include = source_globs(table, "include"),
                  .exclude = source_globs(table, "exclude"),
                  .variables = variable_names(table),
                  .origin = origin(table)};
    if (!rule.dest.empty()) require_first(table, "the file `" + rule.dest + "`");
    if (purpose_ == Purpose::repair) rule.source = machine_path(table.required_text("source"));
    // Without its variable, `check` can still ask that the folder be there.
    Problems unset;
    const std::vector<std::string> archs =
        (purpose_ == Purpose::repair ? table : table.reporting_to(unset)).texts("gpu-archs", true);
    const bool is_given = table.has("gpu-archs") && (purpose_ == Purpose::repair || !archs.empty());
    if (is_given) at_key(table, "gpu-archs", [&] { rule.gpu_archs = parse_gpu_targets(join(archs, ";")); });
    manifest_.add(std::move(rule));
  }

  void read_sibling(const TomlTable& table) {
    const std::string dir = table.required_text("dir");
    SiblingRule rule{.distribution = table.required_text("distribution"),
                     .via = table.texts("via"),
                     .dir = normal_path(dir),
                     .libraries = table.texts("libraries"),
                     .needed_by = table.texts("needed-by"),
                     .optional = table.flag("optional").value_or(false),
                     .origin = origin(table)};
    require_first(table, fmt::format("the sibling `{}` in `{}`", normal_name(rule.distribution), rule.dir));
    if (dir.starts_with('/')) table.complain("dir", "`dir` must be relative to site-packages, not `" + dir + "`");
    if (!table.has("libraries")) table.complain("libraries", "this table needs `libraries`");
    for (const std::string& via : rule.via) at_key(table, "via", [&] { parse_requirement(via); });
    manifest_.add(std::move(rule));
  }

  void read_search_path(const TomlTable& table) {
    if (!table.has("in")) table.complain("in", "this table needs `in`");
    if (purpose_ == Purpose::check) return;  // These are instructions for a repair, not needs.
    SearchPathRule rule{.origin = origin(table)};
    for (const std::string& folder : table.texts("in")) rule.folders.push_back(normal_path(folder));
    const std::optional<std::string> each = table.text("each");
    if (each && !has_text(*each, "/*/")) {
      table.complain("each", "`each` needs a `*` in place of one folder");
      return;
    }
    for (const std::string& name :
         each ? folders_matching(machine_path(*each), facts_.sysroot) : std::vector<std::string>{"*"}) {
      for (const std::string& dir : table.texts("dirs")) {
        if (dir.starts_with('/')) table.complain("dirs", "`dirs` must be relative to site-packages, not `" + dir + "`");
        rule.dirs.push_back(normal_path(replace_all(dir, "*", name)));
      }
    }
    manifest_.search_paths.push_back(std::move(rule));
  }

  const ConditionFacts& facts_;
  Purpose purpose_;
  Manifest& manifest_;
  Problems& problems_;
  Origin::Kind kind_ = Origin::Kind::user;
  std::string folder_;  // Relative paths start here.
  std::map<std::string, std::string> declared_at_;
};

}  // namespace

Manifest load_manifest(const ManifestSources& sources, const WheelContents& wheel, const Target& target,
                       Purpose purpose) {
  Manifest manifest = recorded_declarations(wheel.declarations);
  const ConditionFacts facts{wheel, target, Sysroot(sources.sysroot), purpose == Purpose::repair};
  Problems problems;
  if (sources.profile) ManifestReader(facts, purpose, manifest, problems).read_profile(*sources.profile);
  for (const std::string& path : sources.paths) ManifestReader(facts, purpose, manifest, problems).read_file(path);
  problems.raise_if_any();
  for (const std::string& library : sources.include) manifest.include(library);
  for (const std::string& glob : sources.exclude) manifest.exclude.push_back({glob, {.place = "--exclude"}});
  if (!sources.gpu_archs.empty()) {
    manifest.gpu_archs = promised_gpu_names(sources.gpu_archs);
    manifest.optional_gpu_code = false;
  }
  if (sources.max_size) manifest.max_size = sources.max_size;
  return manifest;
}

}  // namespace truewheel
