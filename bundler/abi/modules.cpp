#include "bundler/abi/modules.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

bool is_suffix_of_one_python(const std::string& suffix) {
  return any_glob_matches({".cpython-[0-9]*.so", ".pypy*.so", ".graalpy*.so"}, suffix);
}

bool is_module_suffix(const std::string& suffix) {
  return suffix == ".so" || is_suffix_of_one_python(suffix) ||
         any_glob_matches({".abi3.so", ".abi3t.so", ".abi3-*-linux-*.so", ".abi3t-*-linux-*.so"}, suffix);
}

bool is_beyond_ascii(char letter) {
  return static_cast<unsigned char>(letter) >= 0x80;
}

/// `dlsym` looks in the file, and then in all that it needs.
bool can_look_up(const Binary& binary, const std::string& function) {
  const auto defines_it = [&](const Binary* one) { return !one->elf->exports.named(function).empty(); };
  return defines_it(&binary) || std::ranges::any_of(with_needs(binary), defines_it);
}

/// A name beyond ASCII is in Punycode there. Any such function is taken for the right one.
bool has_encoded_entry_point(const Binary& binary, const std::string& name) {
  if (std::ranges::none_of(name, is_beyond_ascii)) return false;
  bool found = false;
  binary.elf->exports.for_each([&](const Export& symbol) {
    found = found || symbol.name.starts_with("PyInitU_") || symbol.name.starts_with("PyModExportU_");
  });
  return found;
}

}  // namespace

bool ModuleFile::is_for_one_python() const {
  return is_suffix_of_one_python(suffix);
}

std::string ExtensionModule::full_name() const {
  if (!is_in_site_packages(path)) return "";
  return replace_all(relative_to_site(base_name(path) == name ? path : folder_of(path)), "/", ".");
}

const ModuleFile* ExtensionModule::file_for(const Interpreter& python, const Target& target) const {
  for (const std::string& pattern : python.suffixes(target)) {
    for (const ModuleFile& file : files) {
      if (glob_matches(pattern, file.suffix)) return &file;
    }
  }
  return nullptr;
}

bool ExtensionModule::has_entry_point(const ModuleFile& file, const Interpreter& python) const {
  if (file.binary == nullptr) return true;
  const auto is_there = [&](const std::string& function) { return can_look_up(*file.binary, function); };
  return std::ranges::any_of(python.entry_points(name), is_there) || has_encoded_entry_point(*file.binary, name);
}

bool ExtensionModule::is_defined_by(const ModuleFile& file) const {
  if (file.binary == nullptr) return false;
  const auto is_there = [&](const char* prefix) { return can_look_up(*file.binary, prefix + name); };
  return std::ranges::any_of(std::vector{"PyInit_", "PyModExport_", "_cffi_pypyinit_"}, is_there) ||
         has_encoded_entry_point(*file.binary, name);
}

std::vector<ExtensionModule> extension_modules(const WheelContents& wheel, const Resolution& resolution) {
  std::unordered_map<std::string_view, const Binary*> binaries;
  for (const Binary* binary : resolution.binaries) binaries.emplace(binary->member, binary);

  std::map<std::string, ExtensionModule> by_path;
  for (const Member& member : wheel.members) {
    if (!member.name.ends_with(".so")) continue;
    const std::string file_name = base_name(member.name);
    const std::string stem = stem_of(file_name);
    const std::string suffix = file_name.substr(stem.size());
    if (stem.empty() || has_text(stem, "-") || !is_module_suffix(suffix)) continue;
    const std::string folder = installed_folder(member.name);
    ExtensionModule& module = by_path[join_path(folder, stem)];
    module.path = join_path(folder, stem);
    module.name = stem == "__init__" ? base_name(folder) : stem;
    const auto binary = binaries.find(member.name);
    module.files.push_back({member.name, suffix, binary == binaries.end() ? nullptr : binary->second});
  }

  std::vector<ExtensionModule> modules;
  for (auto& [path, module] : by_path) {
    const auto is_binary = [](const ModuleFile& file) { return file.binary != nullptr; };
    if (std::ranges::any_of(module.files, is_binary)) modules.push_back(std::move(module));
  }
  return modules;
}

std::vector<const Binary*> with_needs(const Binary& binary) {
  std::vector<const Binary*> loaded{&binary};
  std::unordered_set<const Binary*> seen{&binary};
  for (size_t next = 0; next < loaded.size(); ++next) {
    for (const Need& need : loaded[next]->needs) {
      if (need.binary != nullptr && seen.insert(need.binary).second) loaded.push_back(need.binary);
    }
  }
  return loaded;
}

}  // namespace truewheel
