#include "sdk/install/sdk_report.h"

#include "base/json/json.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

std::string shell_words(const std::vector<std::string>& words) {
  std::vector<std::string> escaped;
  for (const std::string& word : words) {
    if (has_text(word, "\n")) fail("`{}` holds a line break and cannot be printed as a flag; use `--json`", word);
    std::string& text = escaped.emplace_back();
    for (const char c : word) {
      if (has_text(" \t\"'\\$`&|;<>()[]{}*?!#~", std::string_view(&c, 1))) text += '\\';
      text += c;
    }
  }
  return join(escaped, " ");
}

/// A stub exists only where the tree has been laid out.
std::string library_path(const SdkComponent& component, const std::string& home) {
  if (!component.is_stub) return component.library;
  return home.empty() ? "" : join_path(home, component.library);
}

std::vector<std::string> include_folders(const Sdk& sdk) {
  std::vector<std::string> folders;
  for (const SdkComponent& component : sdk.components) {
    for (const std::string& folder : component.include_folders) add_unique(folders, folder);
  }
  // The headers of every CUDA library include the runtime's, whether or not libcudart is linked.
  for (const SdkComponent& component : sdk.also_installed) {
    if (component.name == "cudart" && !folders.empty()) add_unique(folders, component.include_folders.front());
  }
  return folders;
}

Json component_json(const SdkComponent& component, bool requested, const std::string& home) {
  return {{"requested", requested},
          {"include_dirs", component.include_folders},
          {"library", text_or_null(library_path(component, home))},
          {"soname", text_or_null(component.soname)},
          {"stub", component.is_stub},
          {"program", text_or_null(component.program)},
          {"distribution", text_or_null(component.distribution)}};
}

}  // namespace

std::string sdk_heading(const Sdk& sdk) {
  return fmt::format("{} {} ({}) in {}", sdk.name, sdk.version, sdk.kind,
                     sdk.root.empty() ? join(sdk.sites, ", ") : sdk.root);
}

std::string sdk_summary(const Sdk& sdk, const std::string& home) {
  std::string text = sdk_heading(sdk) + "\n";
  for (const SdkComponent& component : sdk.components) {
    std::string place =
        component.is_stub ? "a link stub for " + component.soname : component.library + component.program;
    if (place.empty()) place = component.include_folders.empty() ? "found" : component.include_folders.front();
    text += fmt::format("  {:<13} {}\n", component.name, place);
  }
  std::vector<std::string> others;
  others.reserve(sdk.also_installed.size());
  for (const SdkComponent& component : sdk.also_installed) others.push_back(component.name);
  if (!others.empty()) text += fmt::format("Also usable: {}\n", join(others, ", "));
  if (sdk.name == "ROCm") {
    text += fmt::format("GPU targets: {}\n", sdk.gpu_targets.empty() ? "none (no kernel libraries are installed)"
                                                                     : join(sdk.gpu_targets, ", "));
  }
  if (sdk.torch) text += fmt::format("torch {} was built for CUDA {}\n", sdk.torch->version, sdk.torch->cuda);
  if (!home.empty()) text += fmt::format("Home: {}\n", home);
  return printable(text);
}

std::string sdk_json(const Sdk& sdk, const std::string& home, const std::optional<BuildEnvironment>& environment) {
  Json components = Json::object();
  for (const SdkComponent& component : sdk.components) {
    components[component.name] = component_json(component, true, home);
  }
  for (const SdkComponent& component : sdk.also_installed) {
    components[component.name] = component_json(component, false, home);
  }
  Json siblings = Json::array();
  for (const SdkWheel& wheel : sdk.wheels) {
    siblings.push_back({{"distribution", wheel.distribution},
                        {"via", text_or_null(wheel.via)},
                        {"dir", wheel.folder},
                        {"libraries", wheel.libraries}});
  }
  Json report({{"layout", sdk.kind},
               {"version", sdk.version},
               {"root", text_or_null(sdk.root)},
               {"site_packages", sdk.sites},
               {"home", text_or_null(home)},
               {"include_dirs", include_folders(sdk)},
               {"definitions", sdk.definitions},
               {"gpu_targets", sdk.gpu_targets},
               {"components", components},
               {"siblings", siblings},
               {"exclude", sdk.system_libraries}});
  if (sdk.name == "CUDA") {
    report["torch"] = sdk.torch ? Json{{"version", sdk.torch->version}, {"cuda", sdk.torch->cuda}} : Json();
  }
  if (environment) {
    report["environment"] = {
        {"set", environment->set}, {"prepend", environment->prepend}, {"append", environment->append}};
  }
  return json_text(report);
}

std::string sdk_compile_flags(const Sdk& sdk) {
  std::vector<std::string> flags;
  for (const std::string& folder : include_folders(sdk)) {
    // Naming /usr/include breaks the C++ library's `#include_next`.
    if (folder != "/usr/include") flags.push_back("-I" + folder);
  }
  for (const std::string& definition : sdk.definitions) flags.push_back("-D" + definition);
  return shell_words(flags);
}

std::string sdk_link_flags(const Sdk& sdk, const std::string& home) {
  std::vector<std::string> flags;
  std::vector<std::string> search_path;
  for (const SdkComponent& component : sdk.components) {
    if (component.library.empty()) continue;
    if (component.is_stub && home.empty()) {
      refuse("`{}` has to be linked through a generated stub; add `--home DIR` to give it a place", component.soname);
    }
    const std::string path = library_path(component, home);
    add_unique(flags, "-L" + folder_of(path));
    // Wheels have no `libx.so` for `-lx` to find.
    add_unique(flags, "-l:" + (component.is_stub ? component.soname : base_name(path)));
    if (component.soname.empty()) {
      flags.insert(flags.end(), {"-ldl", "-lrt", "-lpthread"});
    } else if (!contains(sdk.system_libraries, component.soname) && !sdk.root.ends_with("/usr")) {
      add_unique(search_path, folder_of(path));
    }
  }
  // DT_RPATH, unlike DT_RUNPATH, also serves what the libraries open later, such as NVRTC's builtins.
  if (!search_path.empty()) flags.insert(flags.end(), {"-Xlinker", "--disable-new-dtags"});
  for (const std::string& folder : search_path) flags.insert(flags.end(), {"-Xlinker", "-rpath", "-Xlinker", folder});
  return shell_words(flags);
}

}  // namespace truewheel
