// A file that no Python of the tags imports is an error only if the wheel needs it as a module. In a `cp312` wheel:
//
//   pkg/ext.cpython-311-x86_64-linux-gnu.so                      error: `import pkg.ext` finds nothing
//   the same, beside `ext.cpython-312-...so` or `ext.py`         note: a spare file
//   the same, with no `PyInit_ext`, or opened by its path        note: a library that only carries the suffix
#include "bundler/audit/python_abi.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/abi/module_uses.h"
#include "bundler/audit/misnamed_modules.h"
#include "bundler/audit/stable_abi.h"
#include "bundler/policy/special_libraries.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

using Pythons = std::vector<const Interpreter*>;

std::string label_of_pythons(const Pythons& pythons) {
  if (pythons.size() == 1) return pythons.front()->label();
  return pythons.front()->label() + " (like other Pythons that the tag allows)";
}

/// The functions with which the file makes modules, whatever they are called.
std::vector<std::string> entry_points_in(const ElfFile& elf) {
  std::vector<std::string> functions;
  elf.exports.for_each([&](const Export& symbol) {
    if (is_entry_point(symbol.name)) functions.emplace_back(symbol.name);
  });
  return functions;
}

bool creates_a_module(const ElfFile& elf) {
  constexpr std::string_view makers[] = {"PyModule_Create2", "PyModuleDef_Init", "Py_InitModule4", "Py_InitModule4_64"};
  return std::ranges::any_of(makers, [&](std::string_view maker) { return elf.imports_symbol(maker); });
}

/// A module may be a stub, whose entry point is in a library that the wheel does not hold.
bool may_borrow_entry_point(const Binary& binary) {
  const auto is_unknown = [](const Need& need) {
    return need.binary == nullptr && need.supplier != Supplier::system && need.supplier != Supplier::python &&
           !is_torch_library(need.name) && !is_nvidia_driver(need.name) && !cuda_major_of(need.name);
  };
  return std::ranges::any_of(with_needs(binary),
                             [&](const Binary* one) { return std::ranges::any_of(one->needs, is_unknown); });
}

class ModuleAudit {
 public:
  ModuleAudit(const WheelContents& wheel, const MemberAccess& access, const Resolution& resolution, Findings& findings)
      : target_(resolution.target),
        pythons_(interpreters_of(wheel)),
        modules_(extension_modules(wheel, resolution)),
        uses_(wheel, access, modules_),
        findings_(findings) {
    for (const Member& member : wheel.members) {
      if (!member.name.ends_with(".py")) continue;
      sources_.insert(installed_path(member.name));
      if (member.size > 0) has_python_code_ = true;
    }
    for (const Binary* binary : resolution.binaries) {
      for (const Need& need : binary->needs) linked_.insert(need.binary);
    }
  }

  void run() {
    for (const ExtensionModule& module : modules_) audit_module(module);
  }

 private:
  void audit_module(const ExtensionModule& module) {
    if (pythons_.empty() || sources_.contains(module.path + "/__init__.py")) return;  // A package comes first.
    Pythons finding_nothing;
    std::set<const ModuleFile*> opened;
    for (const Interpreter& python : pythons_) {
      const ModuleFile* file = module.file_for(python, target_);
      if (file == nullptr) {
        finding_nothing.push_back(&python);
      } else if (opened.insert(file).second && !module.has_entry_point(*file, python)) {
        audit_missing_entry_point(module, *file, python);  // The oldest Python that opens it asks the most.
      }
    }
    if (!finding_nothing.empty()) {
      audit_unfound(module, finding_nothing);
      return;
    }
    for (const ModuleFile& file : module.files) {
      if (opened.contains(&file) || !module.is_defined_by(file) || linked_.contains(file.binary)) continue;
      add(FindingCode::module_unused, file, "spare",
          fmt::format("no Python of the wheel's tag imports `{}`: {} takes `{}`", file.member, pythons_.front().label(),
                      base_name(module.file_for(pythons_.front(), target_)->member)));
    }
  }

  void audit_missing_entry_point(const ExtensionModule& module, const ModuleFile& file, const Interpreter& python) {
    const bool hides_source = sources_.contains(module.path + ".py");
    if (linked_.contains(file.binary) && !hides_source) return;
    const std::vector<std::string> others = entry_points_in(*file.binary->elf);
    const bool is_meant_as_module = !others.empty() || creates_a_module(*file.binary->elf);
    const bool has_library_name = module.name.starts_with("lib");
    if (has_library_name && !is_meant_as_module && !hides_source) return;
    if (others.empty() && may_borrow_entry_point(*file.binary)) return;

    const ModuleUse use = uses_.of(module);
    if (file.suffix == ".so" && use < ModuleUse::mentioned) return;  // Nothing says that it is for `import`.
    const bool has_no_other_use = use == ModuleUse::unmentioned && is_meant_as_module && !has_library_name;
    const bool is_needed = is_imported(use, python) || (has_no_other_use && may_be_imported(module, file));
    if (!is_needed && (!is_meant_as_module || use == ModuleUse::opened)) return;
    const std::string message =
        fmt::format("{} cannot import `{}`: it does not export `{}`{}", python.label(), file.member,
                    python.entry_points(module.name).front(), others.empty() ? "" : ", but `" + others.front() + "`");
    const bool is_error = is_needed && !file.binary->optional;
    Finding& finding =
        add(is_error ? FindingCode::python_abi : FindingCode::module_unused, file, "entry point", message);
    if (is_error && !module.is_defined_by(file)) {
      finding.remedy = "Name the file as the module that it defines, and declare that function with `PyMODINIT_FUNC`.";
    }
  }

  void audit_unfound(const ExtensionModule& module, const Pythons& pythons) {
    const auto defining =
        std::ranges::find_if(module.files, [&](const auto& one) { return module.is_defined_by(one); });
    const bool is_module = defining != module.files.end();
    const ModuleFile& file = is_module ? *defining : *std::ranges::find_if(module.files, &ModuleFile::binary);
    const auto message_for = [&](const Pythons& some) {
      return fmt::format("{} does not find `{}`: it looks for `{}{}`", label_of_pythons(some), file.member,
                         base_name(module.path), some.front()->suffixes(target_).front());
    };
    Pythons failing = pythons;
    std::erase_if(failing, [&](const Interpreter* python) { return !needs_module(module, file, *python); });
    if (failing.empty() && !is_module) {
      if (!file.is_for_one_python() || linked_.contains(file.binary)) return;
      add(FindingCode::module_unused, file, "library",
          fmt::format("`{}` has the suffix of one Python and defines no module, so it can only be opened by its path",
                      file.member));
    } else if (failing.empty()) {
      add(FindingCode::module_unused, file, file.suffix, message_for(pythons));
    } else {
      add(FindingCode::python_abi, file, file.suffix, message_for(failing));
    }
  }

  /// Whether the wheel is broken for a Python that finds no file of the module.
  bool needs_module(const ExtensionModule& module, const ModuleFile& file, const Interpreter& python) {
    if (!may_be_imported(module, file) || sources_.contains(module.path + ".py")) return false;
    if (is_beyond_builds(module, python)) return false;
    const ModuleUse use = uses_.of(module);
    if (is_imported(use, python)) return true;
    if (!module.is_defined_by(file)) return false;
    if (use == ModuleUse::opened || linked_.contains(file.binary) || has_builds_elsewhere(module)) return false;
    if (!python.has_abi_tag) return !has_python_code_;
    if (use == ModuleUse::maybe_opened) return false;
    // A wheel with modules that work may also carry some for other interpreters, in a folder of their own.
    std::set<std::string> working_folders;
    for (const ExtensionModule& other : modules_) {
      const ModuleFile* found = other.file_for(python, target_);
      if (found != nullptr && other.is_defined_by(*found)) working_folders.insert(folder_of(other.path));
    }
    return working_folders.empty() ||
           (use == ModuleUse::unmentioned && working_folders.contains(folder_of(module.path)));
  }

  /// A wheel whose tag names no ABI may well keep a whole file of optional code for the Pythons that have the module.
  static bool is_imported(ModuleUse use, const Interpreter& python) {
    return use == ModuleUse::imported_by_package || (use == ModuleUse::imported && python.has_abi_tag);
  }

  static bool may_be_imported(const ExtensionModule& module, const ModuleFile& file) {
    return is_in_site_packages(module.path) && !file.binary->optional;
  }

  /// A module that is built once for each release cannot be built for those to come. `py3` has no first release either.
  bool is_beyond_builds(const ExtensionModule& module, const Interpreter& python) const {
    if (!python.is_in_open_range) return false;
    std::set<MinorRelease> served;
    for (const Interpreter& other : pythons_) {
      const ModuleFile* file = module.file_for(other, target_);
      if (file != nullptr && file->is_for_one_python()) served.insert(other.release);
    }
    return served.size() > 1 && (python.release > *served.rbegin() || !python.has_abi_tag);
  }

  /// As with `py311/ext.cpython-311-...so` and `py312/ext.cpython-312-...so`, between which the package chooses.
  bool has_builds_elsewhere(const ExtensionModule& module) const {
    return std::ranges::any_of(modules_, [&](const ExtensionModule& other) {
      return other.name == module.name && other.files.front().is_for_one_python() &&
             other.files.front().suffix != module.files.front().suffix;
    });
  }

  Finding& add(FindingCode code, const ModuleFile& file, const std::string& cause, const std::string& message) {
    Finding& finding = findings_.add(code, file.member, message, {base_name(file.member)});
    finding.cause = cause;
    return finding;
  }

  const Target& target_;
  const std::vector<Interpreter> pythons_;
  const std::vector<ExtensionModule> modules_;
  ModuleUses uses_;
  Findings& findings_;
  std::unordered_set<std::string> sources_;  // Installed paths.
  std::unordered_set<const Binary*> linked_;
  bool has_python_code_ = false;
};

}  // namespace

void audit_python_abi(const WheelContents& wheel, const MemberAccess& access, const Resolution& resolution,
                      Findings& findings) {
  if (resolution.binaries.empty()) return;
  ModuleAudit(wheel, access, resolution, findings).run();
  audit_misnamed_modules(wheel, access, resolution, findings);
  audit_stable_abi(wheel, resolution, findings);
}

}  // namespace truewheel
