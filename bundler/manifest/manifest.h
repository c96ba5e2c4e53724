// Declarations: what a wheel needs that its binaries do not say. docs/reference/manifest.md describes each key.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bundler/gpu/gpu.h"

namespace truewheel {

/// Where a declaration was made.
struct Origin {
  enum class Kind {
    user,
    profile,  // Written for many builds, so its patterns may match nothing.
    wheel,    // Read from its truewheel.json. It never causes a file of the machine to be copied.
  };

  Kind kind = Kind::user;
  std::string place;  // For messages: "truewheel.toml:12".
};

struct Pattern {
  std::string glob;
  Origin origin;
};

struct LibraryRule {
  std::string name;
  std::string path;  // Set when the declaration names a file and not a library to search for.
  std::vector<std::string> aliases;
  std::vector<std::string> needed_by;
  std::vector<std::string> search;
  std::string dest;    // A folder, when not the manifest's `lib-dir`.
  std::string member;  // Where a repair put it; known from truewheel.json.
  bool optional = false;
  bool rename = false;
  bool use_soname = false;
  /// `inject` added it and edited no search path, so the files that name it are not promised a way to it.
  bool injected = false;
  bool preload = false;  // Importing the package loads it.
  Origin origin;
};

struct FileRule {
  std::string source;
  std::string dest;
  bool executable = false;
  std::vector<std::string> gpu_archs;
  bool every_arch = true;
  bool optional = false;
  std::vector<std::string> members;  // What a repair put there; known from truewheel.json.
  std::vector<std::string> include;  // Globs of paths below `source`; none stands for all.
  std::vector<std::string> exclude;
  std::vector<std::string> variables;  // Importing the package sets them to `dest`.
  Origin origin;
};

struct SiblingRule {
  std::string distribution;
  std::vector<std::string> via;
  std::string dir;  // Relative to site-packages.
  std::vector<std::string> libraries;
  std::vector<std::string> needed_by;
  bool optional = false;
  Origin origin;
};

/// Replaces the search path of the libraries directly in `folders`.
struct SearchPathRule {
  std::vector<std::string> folders;
  std::vector<std::string> dirs;
  Origin origin;
};

/// GPU code that is meant to lack some of the promised GPUs.
struct GpuGapRule {
  std::vector<std::string> members;    // Globs.
  std::vector<std::string> built_for;  // Only the containers whose targets are all among these; none stands for all.
  std::optional<uint64_t> containers;  // It excuses nothing in a file where it would excuse more.
  std::vector<std::string> gpu_archs;  // As `Manifest::gpu_archs`; none stands for all.
  Origin origin;

  /// `single` is one of `single_gpus`.
  bool is_about(const Gpu& single) const;
  bool is_about_whole_files() const { return built_for.empty() && !containers; }
};

struct Manifest {
  std::optional<std::string> lib_dir;
  bool rename = true;
  bool runpath = false;
  std::vector<std::string> search;  // Tried, before the loader's own folders, for every library.
  std::vector<Pattern> exclude;
  std::vector<Pattern> optional_members;
  std::vector<Pattern> optional_plugins;  // Names that `dlopen` may fail to find.
  /// Absolute search path entries that hold on users' machines, such as `/opt/rocm/lib`.
  std::vector<std::string> fixed_folders;
  bool finds_fixed_folders = true;  // False once a manifest lists them: a repair then adds none.
  /// The GPUs that the wheel promises to run on, each as `sm_86`, `sm_90a`, `compute_90` or `gfx90a:xnack+`.
  std::vector<std::string> gpu_archs;
  bool optional_gpu_code = false;  // The promise holds only for a make of GPU that the wheel has kernels for.
  std::vector<GpuGapRule> gpu_gaps;
  std::optional<uint64_t> max_size;  // Of the wheel's file.
  std::vector<LibraryRule> libraries;
  std::vector<FileRule> files;
  std::vector<SiblingRule> siblings;
  std::vector<SearchPathRule> search_paths;
  bool is_recorded = false;  // It started as a wheel's truewheel.json, which it replaces even if nothing is left.

  /// A later declaration of the same thing replaces the earlier one.
  void add(std::vector<LibraryRule> rules);
  void add(FileRule rule);
  void add(SiblingRule rule);
  /// `--include`. A path says where a library that is already declared comes from.
  void include(const std::string& name_or_path);

  bool is_fixed_folder(const std::string& entry) const;
  /// The first sibling that is declared to supply the library, or null.
  const SiblingRule* sibling_with(const std::string& library) const;
  /// Whether importing the package must set a variable or load a library.
  bool has_start_up() const;
};

/// The value of `Manifest::gpu_archs` for lists as they are typed. The one word `none` promises nothing.
std::vector<std::string> promised_gpu_names(const std::vector<std::string>& lists);

/// Whether a pattern can match any text but itself.
bool is_glob(const std::string& pattern);

/// Whether a glob of a `[[file]]` table matches a relative path, or a folder that holds it.
bool glob_covers(const std::string& glob, const std::string& path);

/// The first pattern that matches, or null.
const Pattern* matching_pattern(const std::vector<Pattern>& patterns, const std::string& text);

}  // namespace truewheel
