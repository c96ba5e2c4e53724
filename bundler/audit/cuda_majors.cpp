// Each major version of CUDA has libraries of its own names, so the loader takes both without complaint. Each then has
// its own state, handles of one mean nothing to the other, and the user needs the newer one's driver.
#include "bundler/audit/cuda_majors.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "bundler/policy/special_libraries.h"

namespace truewheel {
namespace {

/// For each major version, the first sign of it: "`demo/ext.so` needs `libcudart.so.12`".
using CudaSigns = std::map<int, std::string>;

void add_cuda_signs(const LoadNodes& nodes, const std::string& preface, CudaSigns& signs) {
  for (const LoadNode* node : nodes) {
    for (const LoadNode* need : node->needs) {
      const std::optional<int> major = cuda_major_of(need->name);
      if (major) signs.try_emplace(*major, fmt::format("{}{} needs `{}`", preface, node->label(), need->name));
    }
  }
}

/// Those that the wheel's own files in the root's scope were built for.
std::set<int> own_cuda_majors(const Binary& root, const LoadGraph& graph) {
  LoadNodes own = scope_of(graph.node_of(root));
  std::erase_if(own, [](const LoadNode* node) { return node->source != LoadNode::Source::wheel; });
  CudaSigns signs;
  add_cuda_signs(own, "", signs);
  std::set<int> majors;
  for (const auto& [major, sign] : signs) majors.insert(major);
  return majors;
}

/// Whether there are roots for one major and roots for another, between which the package presumably chooses.
bool offers_cuda_alternatives(const LoadGraph& graph) {
  std::set<int> offered;
  for (const Binary* root : graph.resolution().roots) {
    const std::set<int> majors = own_cuda_majors(*root, graph);
    if (majors.size() == 1) offered.insert(*majors.begin());
  }
  return offered.size() > 1;
}

void add_earlier_cuda_signs(const std::vector<EarlierLoad>& earlier, CudaSigns& signs) {
  for (const EarlierLoad& load : earlier) {
    add_cuda_signs({load.library}, fmt::format("after {}, ", load.cause), signs);
    const std::optional<int> major = cuda_major_of(load.library->name);
    if (major) signs.try_emplace(*major, fmt::format("{} loads {}", load.cause, load.library->label()));
  }
}

}  // namespace

void audit_cuda_majors(const LoadGraph& graph, ImportOrder& order, const AuditRules& rules, Findings& findings) {
  const bool has_alternatives = offers_cuda_alternatives(graph);
  for (const Binary* root : graph.resolution().roots) {
    if (root->optional || (has_alternatives && own_cuda_majors(*root, graph).size() == 1)) continue;
    CudaSigns signs;
    add_cuda_signs(scope_of(graph.node_of(*root)), "", signs);
    // Without other distributions, all that is loaded earlier is the wheel's own, and has the same major.
    if (signs.size() == 1 && rules.installed) add_earlier_cuda_signs(order.loaded_early(*root), signs);
    if (signs.size() < 2) continue;

    const auto& [older, older_sign] = *signs.begin();
    const auto& [newer, newer_sign] = *signs.rbegin();
    findings.add(FindingCode::cuda_majors, root->member,
                 fmt::format("`{}` runs with both CUDA {} and CUDA {} in its process: {}, and {}", root->member, older,
                             newer, older_sign, newer_sign),
                 {fmt::format("CUDA {} and {}", older, newer)});
  }
}

}  // namespace truewheel
