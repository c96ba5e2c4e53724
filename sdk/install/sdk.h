// What a build needs to know of a GPU SDK, whether it is CUDA or ROCm, installed natively or as pip wheels.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bundler/machine/system_libraries.h"
#include "formats/python/torch_build.h"
#include "sdk/install/link_tree.h"

namespace truewheel {

enum class FromWheels { automatic, on, off };

struct SdkRequest {
  std::vector<std::string> components;  // In any letter case.
  FromWheels from_wheels = FromWheels::automatic;
  /// It may fail, so it is asked late: a native install needs no Python.
  std::function<std::vector<std::string>()> sites;
  bool names_sites = false;  // The user named them, or their interpreter.
  /// The one native install to consider.
  std::optional<std::string> root;
  /// "12" or "12.8": that major, and that minor or a later one.
  std::optional<std::string> version;
  /// For a build that takes whatever is set up: an incomplete native install is passed over, and torch's needs count.
  bool prepares_build = false;
  /// Nobody has said whether that build has sources for the SDK's compiler.
  bool may_want_compiler = false;
};

struct SdkComponent {
  std::string name;
  std::vector<std::string> include_folders;
  std::string library;  // The file to link; empty for headers and programs.
  std::string soname;   // Empty for a static library.
  std::string program;
  std::string distribution;  // The wheel it came in, if any.
  /// The library is one that `Sdk::home` generates, and `library` is its path inside that tree.
  bool is_stub = false;
};

/// An installed wheel whose libraries the build links to: a `[[sibling]]` of the manifest.
struct SdkWheel {
  std::string distribution;
  std::string via;     // The requirement that usually brings it.
  std::string folder;  // Relative to site-packages.
  std::vector<std::string> libraries;
};

struct Sdk {
  std::string name;
  std::string kind;  // "wheels", or the kind of native install.
  std::string version;
  std::string root;  // Empty for wheels.
  std::vector<std::string> sites;
  /// Those asked for, and what they need.
  std::vector<SdkComponent> components;
  /// The others that are installed and usable.
  std::vector<SdkComponent> also_installed;
  std::vector<std::string> definitions;
  std::vector<SdkWheel> wheels;
  /// Sonames that only the user's system can supply.
  std::vector<std::string> system_libraries;
  std::vector<std::string> gpu_targets;
  /// The shape that build tools expect under `CUDA_HOME` or `ROCM_HOME`.
  LinkTree home;
  /// The installed torch, if it was built for this kind of SDK. Only CUDA looks for it.
  std::optional<TorchBuild> torch;
};

/// Lists a component's shared library under its wheel, which is installed in `site`. The wheel's other files are left
/// out, as their names change between releases that could all serve.
void add_to_wheels(std::vector<SdkWheel>& wheels, const SdkComponent& component, const std::string& site,
                   const std::string& via);

struct SdkVersion {
  uint64_t major = 0;
  uint64_t minor = 0;
  uint64_t patch = 0;

  /// The leading numbers of "12.8.90.post1" or "6.4.1-83"; absent ones are 0.
  static SdkVersion parse(std::string_view text);
  std::string series() const;  // "12.8"
  std::string text() const;    // "12.8.90"
};

/// Refuses a `version` that is not a major or a major and minor.
void check_version_request(const SdkRequest& request);
bool meets_request(const SdkVersion& version, const SdkRequest& request);

/// "libx.so" for "libx.so.1.2"; nothing for any other kind of name.
std::optional<std::string> unversioned_name(std::string_view file_name);

/// The first `lib<name>.so*` in `folders` that the target can load. `rejections` gains the reasons others would not do.
std::optional<std::string> find_shared_library(SystemLibraries& system, const std::vector<std::string>& folders,
                                               std::string_view name, std::vector<std::string>& rejections);

/// `asked` as `known` spells them. Refuses an unknown name.
std::vector<std::string> known_components(const std::vector<std::string>& asked, const std::vector<std::string>& known);

/// The absolute paths in those of the variables that are set, each once.
std::vector<std::string> roots_in_variables(const std::vector<std::string>& variables);
/// The folders in `parent` whose names match `pattern`, the highest version first.
std::vector<std::string> newest_folders_first(const std::string& parent, const std::string& pattern);

/// Writes `sdk.home` at `given`, and returns its absolute path. Refuses a place inside site-packages.
std::string write_home(const Sdk& sdk, const std::string& given);

}  // namespace truewheel
