#include "bundler/resolve/siblings_choice.h"

#include <algorithm>
#include <optional>

#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/elf/path_tokens.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

class CopyChooser {
 public:
  CopyChooser(const CopyChoice& choice, const std::vector<RequiredDistribution>& required, const Target& target)
      : choice_(choice), required_(required), target_(target), copies_(choice.copies) {}

  const SiblingRule* choose() {
    keep_best([&](const SiblingRule& copy) { return is_found_here(copy); });
    keep_best([&](const SiblingRule& copy) { return is_named_by_a_path(copy); });
    keep_best([&](const SiblingRule& copy) { return owner_of(copy).conflict.empty(); });
    keep_best([&](const SiblingRule& copy) { return imports_met_by(copy); });
    keep_best([&](const SiblingRule& copy) { return contains(choice_.reached_by_others, &copy); });
    return copies_.size() == 1 ? copies_.front() : shared_or_first();
  }

 private:
  template <typename Score>
  void keep_best(const Score& score) {
    if (copies_.size() == 1) return;
    auto best = score(*copies_.front());
    for (const SiblingRule* copy : copies_) best = std::max(best, score(*copy));
    std::erase_if(copies_, [&](const SiblingRule* copy) { return score(*copy) != best; });
  }

  static std::string path_of(const SiblingRule& copy) { return join_path(copy.dir, copy.libraries.front()); }

  const RequiredDistribution& owner_of(const SiblingRule& copy) const {
    return *std::ranges::find(required_, copy.distribution, [](const auto& each) { return each.distribution->name; });
  }

  bool is_found_here(const SiblingRule& copy) const {
    const std::string file = owner_of(copy).distribution->location(path_of(copy));
    return std::ranges::any_of(choice_.found_here, [&](const std::string& found) { return same_file(found, file); });
  }

  /// `/tmp/build-env/lib/python3.12/site-packages/nvidia/cu13/lib` names `nvidia/cu13/lib`. The top of a folder that is
  /// not called site-packages is unknown, so there it takes two parts to tell: every prefix has a `lib`.
  bool is_named_by_a_path(const SiblingRule& copy) const {
    const std::string end = has_text(copy.dir, "/") ? "/" + copy.dir : join_path("-packages", copy.dir);
    const auto names_it = [&](const std::string& folder) {
      return folder.starts_with('/') && normal_path(folder).ends_with(end);
    };
    const auto is_in_it = [&](const std::string& file) { return names_it(folder_of(real_path(file).value_or(file))); };
    return std::ranges::any_of(choice_.found_here, is_in_it) ||
           std::ranges::any_of(choice_.users, [&](const Binary* user) {
             return std::ranges::any_of(user->elf->search_path(), names_it);
           });
  }

  /// Nothing, which is less than any number, for a copy that cannot be loaded.
  std::optional<size_t> imports_met_by(const SiblingRule& copy) const {
    const std::shared_ptr<const ElfFile> library = elf_unless_damaged(*owner_of(copy).distribution, path_of(copy));
    if (!library || !target_.runs(*library)) return std::nullopt;
    size_t met = 0;
    for (const Binary* user : choice_.users) {
      for (const Import& import : user->elf->imports) {
        const VersionNeed* need = user->elf->version_of(import);
        if (!import.is_required() || (need != nullptr && base_name(need->library) != copy.libraries.front())) continue;
        if (library->exports.meets(import.name, need != nullptr ? need->version : "", target_.libc)) ++met;
      }
    }
    return met;
  }

  /// The copy that another distribution than its owner reaches, or else the first.
  const SiblingRule* shared_or_first() const {
    const SiblingRule* chosen = copies_.front();
    for (const RequiredDistribution& user : required_) {
      const auto reaches_a_copy = [&](const ElfFile& elf, const std::string& path) {
        for (const std::string& entry : elf.search_path()) {
          const std::string folder = folder_reached(portable_spelling(entry, target_.libc), folder_of(site_path(path)));
          for (const SiblingRule* copy : copies_) {
            if (copy->distribution == user.distribution->name || site_path(copy->dir) != folder) continue;
            chosen = copy;
            return true;
          }
        }
        return false;
      };
      if (any_library_of(*user.distribution, reaches_a_copy)) break;
    }
    return chosen;
  }

  const CopyChoice& choice_;
  const std::vector<RequiredDistribution>& required_;
  const Target& target_;
  std::vector<const SiblingRule*> copies_;  // Those that are still in the running.
};

}  // namespace

const SiblingRule* choose_sibling_copy(const CopyChoice& choice, const std::vector<RequiredDistribution>& required,
                                       const Target& target) {
  return CopyChooser(choice, required, target).choose();
}

bool any_library_of(const Distribution& distribution,
                    const std::function<bool(const ElfFile&, const std::string& path)>& found) {
  return std::ranges::any_of(distribution.files(), [&](const std::string& path) {
    if (path.starts_with('/') || !(path.ends_with(".so") || has_text(path, ".so."))) return false;
    const std::shared_ptr<const ElfFile> elf = elf_unless_damaged(distribution, path);
    return elf && found(*elf, path);
  });
}

std::shared_ptr<const ElfFile> elf_unless_damaged(const Distribution& distribution, const std::string& path) {
  try {
    return distribution.elf(path);
  } catch (const Error& error) {
    log_debug("{}", error.what());
    return nullptr;
  }
}

}  // namespace truewheel
