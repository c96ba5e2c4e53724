#include "bundler/audit/misnamed_modules.h"

#include <algorithm>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

/// Whether Python may find something at that installed path: a source, a package, or a file named as a module.
bool has_module_at(const WheelContents& wheel, const std::string& path, const std::vector<ExtensionModule>& named) {
  const std::string name = base_name(path);
  const auto makes_it = [&](const Member& member) {
    if (!has_text(member.name, name)) return false;
    const std::string place = installed_path(member.name);
    return place == path + ".py" || place == path + ".pyc" || place.starts_with(path + "/");
  };
  return std::ranges::find(named, path, &ExtensionModule::path) != named.end() ||
         std::ranges::any_of(wheel.members, makes_it);
}

/// The module of a file that defines just one. A file with several registers them by itself.
std::optional<ExtensionModule> module_defined_by(const Binary& binary) {
  constexpr std::string_view prefix = "PyInit_";
  std::vector<std::string> functions = binary.elf->module_initialisers;
  std::erase_if(functions, [&](const std::string& function) { return !function.starts_with(prefix); });
  if (functions.size() != 1 || binary.optional || binary.needed_by != nullptr) return std::nullopt;
  const std::string name = functions[0].substr(prefix.size());
  return ExtensionModule{join_path(installed_folder(binary.member), name), name, {{binary.member, "", &binary}}};
}

}  // namespace

void audit_misnamed_modules(const WheelContents& wheel, const MemberAccess& access, const Resolution& resolution,
                            Findings& findings) {
  const std::vector<ExtensionModule> named = extension_modules(wheel, resolution);
  std::vector<ExtensionModule> misnamed;
  for (const Binary* root : resolution.roots) {
    std::optional<ExtensionModule> module = module_defined_by(*root);
    if (module && !has_module_at(wheel, module->path, named)) misnamed.push_back(std::move(*module));
  }
  ModuleUses uses(wheel, access, misnamed);
  for (const ExtensionModule& module : misnamed) {
    if (uses.of(module) != ModuleUse::imported_by_package) continue;
    const std::string& member = module.files[0].member;
    findings
        .add(FindingCode::python_abi, member,
             fmt::format("the package imports `{}`, but Python does not look for it in `{}`", module.full_name(),
                         member),
             {base_name(member)})
        .remedy = fmt::format("Name the file `{}`, followed by the `EXT_SUFFIX` of the tag's Python.", module.name);
  }
}

}  // namespace truewheel
