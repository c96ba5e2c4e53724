// The modules that Python can import once a wheel is installed: its own, and those of the other distributions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "bundler/contents/wheel_contents.h"
#include "formats/python/distribution.h"
#include "formats/python/source_outline.h"

namespace truewheel {

struct PackageFile {
  const Distribution* distribution = nullptr;  // Null for the wheel.
  std::string path;                            // The member, or the path from site-packages.

  bool operator==(const PackageFile&) const = default;
};

struct PythonModule {
  std::string name;
  bool is_package = false;
  PackageFile source;                 // Its path is empty when there is none.
  std::vector<PackageFile> binaries;  // One for each Python that it was built for. They win over the source.
};

/// What a literal may stand for.
struct LibraryMention {
  std::vector<PackageFile> files;
  bool is_plain = false;  // It is spelt as a library's name, whether or not a distribution has that library.
};

/// Nothing is listed or read before it is asked for. It points into its arguments.
class PythonModules {
 public:
  PythonModules(const WheelContents& wheel, const MemberAccess& access,
                const std::optional<std::vector<Distribution>>& installed)
      : wheel_(wheel), access_(access), installed_(installed) {}

  /// Null for the standard library, for a namespace package, and for what is no module.
  const PythonModule* find(const std::string& name);
  /// A source that cannot be read has an empty one.
  const SourceOutline& outline(const PythonModule& module);
  /// The wheel's own modules whose source has that text.
  std::vector<const PythonModule*> mentioning(std::string_view text);

  /// The libraries that a literal in a file of `owner` may stand for: `lib/libx.so.1`, `libx{suffix}`, `x` or `*.so`.
  LibraryMention libraries_meant_by(const Distribution* owner, const std::string& literal);
  bool has_libraries(const Distribution* owner) { return !listing(owner).libraries.empty(); }

 private:
  struct Listing {
    std::map<std::string, PythonModule> modules;
    std::multimap<std::string, PackageFile> libraries;  // By what precedes the first dot of the file's name.
  };

  const Listing& listing(const Distribution* owner);
  /// Of all the other distributions.
  struct Index {
    std::unordered_map<std::string, std::vector<const Distribution*>> owners;  // By top-level module.
    std::multimap<std::string, PackageFile> libraries;
  };

  Index& index();
  const std::string& text_of(const PythonModule& module);

  const WheelContents& wheel_;
  const MemberAccess& access_;
  const std::optional<std::vector<Distribution>>& installed_;
  std::unordered_map<const Distribution*, Listing> listings_;
  std::optional<Index> index_;
  std::unordered_map<const PythonModule*, std::string> texts_;
  std::unordered_map<const PythonModule*, SourceOutline> outlines_;
};

/// The package that holds a member, as `a.b` for `a/b/c.so`. Empty at the top, and outside site-packages.
std::string package_of(const std::string& member);

}  // namespace truewheel
