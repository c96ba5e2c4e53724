#include "bundler/process/import_order.h"

#include <algorithm>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/resolve/required.h"

namespace truewheel {
namespace {

void add_earlier_loads(const LoadNode& opened, const std::string& cause, bool is_global,
                       std::vector<EarlierLoad>& loaded) {
  for (const LoadNode* library : scope_of(opened)) {
    auto known = std::ranges::find(loaded, library, &EarlierLoad::library);
    if (known == loaded.end()) known = loaded.insert(known, {library, cause, true});
    known->by_path = known->by_path && library == &opened;
    if (is_global && !known->is_global) *known = {library, cause, known->by_path, true};
  }
}

/// The required distribution that a module is named after, unless it is one that is known to share no symbols.
std::optional<std::string> requirement_behind(const std::string& module, const WheelContents& wheel) {
  constexpr std::string_view sharing_nothing[] = {"cffi",  "numpy",      "packaging",        "pandas",
                                                  "scipy", "setuptools", "typing-extensions"};
  const std::string name = normal_name(module);
  for (const Requirement& requirement : applying_requirements(wheel)) {
    const bool matches = has_text("-" + requirement.name + "-", "-" + name + "-") && name != "typing";
    if (matches && !contains(sharing_nothing, requirement.name)) return requirement.name;
  }
  return std::nullopt;
}

std::string unseen_symbols_after(const ImportEvent& event, const WheelContents& wheel) {
  if (event.kind == ImportEvent::Kind::opened_unknown) {
    return fmt::format("`{}` first opens a library whose symbols it may share (RTLD_GLOBAL)", event.cause);
  }
  if (event.kind == ImportEvent::Kind::flags_set) return fmt::format("`{}` sets how modules are opened", event.cause);
  const std::optional<std::string> required = requirement_behind(event.cause, wheel);
  return required ? fmt::format("`{}` is imported first, and was not given", *required) : "";
}

bool is_test_module(const PythonModule& module) {
  return std::ranges::any_of(split(module.name, '.'), [](const std::string& part) {
    return part == "test" || part == "tests" || part == "conftest" || part.starts_with("test_");
  });
}

bool leads_to(const SourceOutline& outline, const std::string& stem) {
  const auto names_it = [&](const SourceStep& step) {
    if (step.kind == SourceStep::Kind::import) return ("." + step.value).ends_with("." + stem);
    return step.kind == SourceStep::Kind::text && has_text(step.value, stem);
  };
  const auto has_it = [&](const std::vector<SourceStep>& steps) { return std::ranges::any_of(steps, names_it); };
  return has_it(outline.on_import) || std::ranges::any_of(outline.functions, has_it, &SourceFunction::steps);
}

Arrival common_to(std::vector<Arrival> ways) {
  Arrival common = std::move(ways.back());
  ways.pop_back();
  for (const Arrival& way : ways) {
    std::erase_if(common.loaded, [&](const EarlierLoad& load) {
      return std::ranges::find(way.loaded, load.library, &EarlierLoad::library) == way.loaded.end();
    });
    if (common.unseen_symbols.empty()) common.unseen_symbols = way.unseen_symbols;
  }
  return common;
}

}  // namespace

bool EarlierLoad::answers(const std::string& name, Libc libc) const {
  if (!by_path && library->name == name) return true;
  return libc == Libc::glibc && library->elf != nullptr && library->elf->soname == name;
}

const Arrival& ImportOrder::arrival_of(const Binary& root) {
  const auto [known, is_new] = arrivals_.try_emplace(&root);
  if (is_new && !root.is_started()) known->second = common_to(ways_to(root));
  return known->second;
}

std::vector<Arrival> ImportOrder::ways_to(const Binary& root) {
  const Arrival after_packages = arrival_after(events_of(package_of(root.member), false), root);
  if (after_packages.opener == Arrival::Opener::python) return {after_packages};
  std::vector<Arrival> ways = ways_from_importers(root);
  if (ways.empty() && !root.is_extension_module()) ways = ways_from_binaries(root, after_packages);
  return ways.empty() ? std::vector{after_packages} : ways;
}

std::vector<Arrival> ImportOrder::ways_from_importers(const Binary& root) {
  constexpr size_t most_importers = 20;
  const std::string file_stem = stem_of(root.member);
  const bool has_prefix = !root.is_extension_module() && file_stem.starts_with("lib");
  const std::string stem = file_stem.substr(has_prefix ? 3 : 0);
  std::vector<Arrival> ways;
  size_t tried = 0;
  for (const PythonModule* module : modules_.mentioning(stem)) {
    if (is_test_module(*module) || !leads_to(modules_.outline(*module), stem)) continue;
    if (++tried > most_importers) break;
    Arrival way = arrival_after(events_of(module->name, true), root);
    if (way.opener == Arrival::Opener::python) ways.push_back(std::move(way));
  }
  return ways;
}

/// One way, since a binary may name a plugin that it opens only through another, which names it too.
std::vector<Arrival> ImportOrder::ways_from_binaries(const Binary& root, const Arrival& after_packages) {
  Arrival way = after_packages;
  for (const Binary* opener : graph_.resolution().binaries) {
    if (opener == &root || !contains(opener->dlopen_names, base_name(root.member))) continue;
    way.opener = Arrival::Opener::binary;
    add_earlier_loads(graph_.node_of(*opener), fmt::format("loading its opener, `{}`,", opener->member),
                      opener->elf->is_program(), way.loaded);
  }
  return way.opener == Arrival::Opener::binary ? std::vector{way} : std::vector<Arrival>();
}

Arrival ImportOrder::arrival_after(const std::vector<ImportEvent>& events, const Binary& root) {
  Arrival arrival;
  for (const ImportEvent& event : events) {
    if (event.kind != ImportEvent::Kind::opened) {
      if (arrival.unseen_symbols.empty()) arrival.unseen_symbols = unseen_symbols_after(event, wheel_);
    } else if (event.file == PackageFile{nullptr, root.member}) {
      arrival.opener = Arrival::Opener::python;
      break;
    } else if (const LoadNode* node = node_of(event.file)) {
      add_earlier_loads(*node, fmt::format("importing `{}`", event.cause), event.is_global, arrival.loaded);
    }
  }
  return arrival;
}

const std::vector<ImportEvent>& ImportOrder::events_of(const std::string& module, bool calls_functions) {
  const auto [known, is_new] = runs_.try_emplace({module, calls_functions});
  if (is_new) known->second = run_import(modules_, module, calls_functions);
  return known->second;
}

const LoadNode* ImportOrder::node_of(const PackageFile& file) {
  if (file.distribution != nullptr) return graph_.node_of(*file.distribution, file.path);
  const std::vector<Binary*>& binaries = graph_.resolution().binaries;
  const auto binary = std::ranges::find(binaries, file.path, &Binary::member);
  return binary == binaries.end() ? nullptr : &graph_.node_of(**binary);
}

}  // namespace truewheel
