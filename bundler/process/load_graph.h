// Every file that loading one of a wheel's binaries brings into the process: the wheel's own, those of required
// distributions with all that they need in turn, and those that can only be named.
#pragma once

#include <deque>
#include <unordered_map>

#include "bundler/resolve/resolution.h"
#include "formats/python/distribution.h"

namespace truewheel {

struct LoadNode {
  enum class Source {
    wheel,
    sibling,  // A file of another distribution, which was read.
    system,   // The tag promises it.
    python,   // libpython.
    unread,   // Excluded, missing, a driver's, or of a sibling that was not given. It may hold anything.
  };

  Source source;
  std::string name;                            // Its file name.
  std::string path;                            // The member, or the path from site-packages, or else the name again.
  const ElfFile* elf = nullptr;                // For `wheel` and `sibling`.
  const Binary* binary = nullptr;              // For `wheel`.
  const Distribution* distribution = nullptr;  // For `sibling`.
  std::vector<const LoadNode*> needs;          // One for each DT_NEEDED entry, and then each DT_FILTER.

  /// For messages: "`demo/libx.so`", or "`torch/lib/libc10.so` of torch 2.16.0".
  std::string label() const;
};

using LoadNodes = std::vector<const LoadNode*>;

/// `root` and all that it needs, breadth first: the order in which the loader looks for a symbol.
LoadNodes scope_of(const LoadNode& root);

/// It points into its arguments.
class LoadGraph {
 public:
  LoadGraph(const Resolution& resolution, const std::optional<std::vector<Distribution>>& installed);

  const Resolution& resolution() const { return resolution_; }
  const LoadNode& node_of(const Binary& binary) const { return *by_binary_.at(&binary); }
  /// Reads the file and what it needs. Null when it is no library for the target.
  const LoadNode* node_of(const Distribution& distribution, const std::string& path);
  /// Those of `Resolution::roots` whose scope has it.
  const std::vector<const Binary*>& roots_loading(const LoadNode& node);

 private:
  const LoadNode* supplier_of(const Need& need);
  const LoadNode* installed_supplier_of(const std::string& name, const LoadNode& needer);
  const LoadNode* named_node(LoadNode::Source source, const std::string& name);

  const Resolution& resolution_;
  const std::optional<std::vector<Distribution>>& installed_;
  std::deque<LoadNode> nodes_;
  std::unordered_map<const Binary*, LoadNode*> by_binary_;
  std::map<std::pair<const Distribution*, std::string>, const LoadNode*> by_installed_path_;
  std::map<std::pair<LoadNode::Source, std::string>, const LoadNode*> by_name_;
  std::unordered_map<const LoadNode*, std::vector<const Binary*>> roots_loading_;  // Filled on first use.
};

}  // namespace truewheel
