#include "bundler/process/load_graph.h"

#include <unordered_set>

#include "base/text/posix_path.h"
#include "bundler/policy/special_libraries.h"
#include "bundler/resolve/siblings_choice.h"
#include "formats/elf/path_tokens.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

/// The installed folders that a sibling's own search path leads to.
std::vector<std::string> folders_searched_by(const LoadNode& node, Libc libc) {
  std::vector<std::string> folders;
  for (const std::string& entry : node.elf->search_path()) {
    const std::string spelt = portable_spelling(entry, libc);
    if (starts_at_origin(spelt)) folders.push_back(folder_reached(spelt, folder_of(site_path(node.path))));
  }
  return folders;
}

}  // namespace

std::string LoadNode::label() const {
  if (distribution == nullptr) return "`" + path + "`";
  return fmt::format("`{}` of {} {}", path, distribution->name, distribution->version);
}

LoadNodes scope_of(const LoadNode& root) {
  LoadNodes scope{&root};
  std::unordered_set<const LoadNode*> seen{&root};
  for (size_t next = 0; next < scope.size(); ++next) {
    for (const LoadNode* need : scope[next]->needs) {
      if (seen.insert(need).second) scope.push_back(need);
    }
  }
  return scope;
}

LoadGraph::LoadGraph(const Resolution& resolution, const std::optional<std::vector<Distribution>>& installed)
    : resolution_(resolution), installed_(installed) {
  std::unordered_map<std::string, const LoadNode*> by_file_name;
  for (const Binary* binary : resolution.binaries) {
    LoadNode& node = nodes_.emplace_back(
        LoadNode{LoadNode::Source::wheel, base_name(binary->label()), binary->label(), binary->elf, binary});
    by_binary_.emplace(binary, &node);
    by_file_name.emplace(node.name, &node);
  }
  for (const Binary* binary : resolution.binaries) {
    LoadNode& node = *by_binary_.at(binary);
    for (const Need& need : binary->needs) node.needs.push_back(supplier_of(need));
    for (const std::string& filtee : binary->elf->filtees) {
      const auto own = by_file_name.find(filtee);
      node.needs.push_back(own != by_file_name.end() ? own->second : named_node(LoadNode::Source::unread, filtee));
    }
  }
}

const LoadNode* LoadGraph::node_of(const Distribution& distribution, const std::string& path) {
  const auto [known, is_new] = by_installed_path_.try_emplace({&distribution, path});
  if (!is_new) return known->second;
  const ElfFile* elf = elf_unless_damaged(distribution, path).get();
  if (elf == nullptr || !elf->is_library() || !resolution_.target.runs(*elf)) return nullptr;
  LoadNode& node =
      nodes_.emplace_back(LoadNode{LoadNode::Source::sibling, base_name(path), path, elf, nullptr, &distribution});
  known->second = &node;
  for (const std::vector<std::string>* names : {&elf->needed, &elf->filtees}) {
    for (const std::string& name : *names) node.needs.push_back(installed_supplier_of(base_name(name), node));
  }
  return &node;
}

const std::vector<const Binary*>& LoadGraph::roots_loading(const LoadNode& node) {
  if (!roots_loading_.empty()) return roots_loading_[&node];
  for (const Binary* root : resolution_.roots) {
    for (const LoadNode* loaded : scope_of(node_of(*root))) roots_loading_[loaded].push_back(root);
  }
  return roots_loading_[&node];
}

const LoadNode* LoadGraph::supplier_of(const Need& need) {
  const std::string name = base_name(need.name);
  if (need.binary != nullptr) return by_binary_.at(need.binary);
  if (need.supplier == Supplier::system) return named_node(LoadNode::Source::system, name);
  if (need.supplier == Supplier::python) return named_node(LoadNode::Source::python, name);
  const Distribution* distribution =
      need.sibling != nullptr && installed_ ? find_distribution(*installed_, need.sibling->distribution) : nullptr;
  const LoadNode* node = distribution != nullptr ? node_of(*distribution, join_path(need.sibling->dir, name)) : nullptr;
  return node != nullptr ? node : named_node(LoadNode::Source::unread, name);
}

/// A library that the needer's path does not reach is still taken from whichever distribution has it, its own first.
/// The sibling is trusted to work, so it inherits a path or loads the library beforehand.
const LoadNode* LoadGraph::installed_supplier_of(const std::string& name, const LoadNode& needer) {
  const std::vector<std::string> folders = folders_searched_by(needer, resolution_.target.libc);
  const bool is_of_system = most_lenient_policy(resolution_.target).allows_library(name);
  std::multimap<size_t, std::pair<const Distribution*, std::string>> by_rank;
  for (const Distribution& distribution : *installed_) {
    for (const std::string& path : distribution.libraries_named(name)) {
      const auto place = static_cast<size_t>(std::ranges::find(folders, folder_of(site_path(path))) - folders.begin());
      const bool is_reached = place < folders.size();
      if (!is_reached && (is_of_system || is_nvidia_driver(name))) continue;
      by_rank.insert({is_reached || &distribution == needer.distribution ? place : place + 1, {&distribution, path}});
    }
  }
  for (const auto& [rank, candidate] : by_rank) {
    if (const LoadNode* node = node_of(*candidate.first, candidate.second)) return node;
  }
  if (is_of_system) return named_node(LoadNode::Source::system, name);
  return named_node(is_libpython(name) ? LoadNode::Source::python : LoadNode::Source::unread, name);
}

const LoadNode* LoadGraph::named_node(LoadNode::Source source, const std::string& name) {
  const LoadNode*& node = by_name_[{source, name}];
  if (node == nullptr) node = &nodes_.emplace_back(LoadNode{source, name, name});
  return node;
}

}  // namespace truewheel
