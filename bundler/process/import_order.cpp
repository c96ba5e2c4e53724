#include "bundler/process/import_order.h"

#include <algorithm>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/abi/release_table.h"
#include "formats/python/site_packages.h"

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

/// Common distributions, and their modules, that are known to make no symbols global.
bool shares_no_symbols(const std::string& name) {
  constexpr std::string_view known[] = {"attr",
                                        "attrs",
                                        "cffi",
                                        "click",
                                        "einops",
                                        "filelock",
                                        "jinja2",
                                        "ninja",
                                        "numpy",
                                        "packaging",
                                        "pandas",
                                        "pil",
                                        "pillow",
                                        "psutil",
                                        "pybind11",
                                        "pytest",
                                        "pyyaml",
                                        "requests",
                                        "scipy",
                                        "setuptools",
                                        "six",
                                        "tqdm",
                                        "typing-extensions",
                                        "yaml"};
  return contains(known, normal_name(name));
}

/// A module need not be named as its distribution, so any requirement that was not given may be the one.
bool has_unread_requirement(const WheelContents& wheel, const std::optional<std::vector<Distribution>>& installed) {
  return std::ranges::any_of(requirements_of(Metadata(wheel.metadata)), [&](const Requirement& requirement) {
    return !shares_no_symbols(requirement.name) && !(installed && find_distribution(*installed, requirement.name));
  });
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

std::vector<EarlierLoad> ImportOrder::loaded_early(const Binary& root) {
  if (root.is_started()) return {};
  const std::vector<ImportEvent>& start = events_of(package_of(root.member), RunLength::start);
  const bool is_large = !start.empty() && start.back().kind == ImportEvent::Kind::cut_short;
  return is_large ? arrival_after(start, root).loaded : loaded_before(root);
}

std::vector<Arrival> ImportOrder::ways_to(const Binary& root) {
  const Arrival after_packages = arrival_after(events_of(package_of(root.member), RunLength::whole_import), root);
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
    Arrival way = arrival_after(events_of(module->name, RunLength::with_functions), root);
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
    if (event.kind == ImportEvent::Kind::cut_short) break;
    if (event.kind != ImportEvent::Kind::opened) {
      if (arrival.unseen_symbols.empty()) arrival.unseen_symbols = unseen_symbols_after(event);
    } else if (event.file == PackageFile{nullptr, root.member}) {
      arrival.opener = Arrival::Opener::python;
      break;
    } else if (const LoadNode* node = node_of(event.file)) {
      add_earlier_loads(*node, fmt::format("importing `{}`", event.cause), event.is_global, arrival.loaded);
    }
  }
  return arrival;
}

std::string ImportOrder::unseen_symbols_after(const ImportEvent& event) {
  if (event.kind == ImportEvent::Kind::may_share) {
    return fmt::format("`{}` may first make other symbols global (RTLD_GLOBAL)", event.cause);
  }
  if (is_standard_module(event.cause) || shares_no_symbols(event.cause)) return "";
  if (!has_unread_requirement_) has_unread_requirement_ = has_unread_requirement(wheel_, installed_);
  return *has_unread_requirement_ ? fmt::format("`{}` is imported first, and was not given", event.cause) : "";
}

const std::vector<ImportEvent>& ImportOrder::events_of(const std::string& module, RunLength length) {
  const auto [known, is_new] = runs_.try_emplace({module, length});
  if (is_new) known->second = run_import(modules_, module, length);
  return known->second;
}

const LoadNode* ImportOrder::node_of(const PackageFile& file) {
  if (file.distribution != nullptr) return graph_.node_of(*file.distribution, file.path);
  const std::vector<Binary*>& binaries = graph_.resolution().binaries;
  const auto binary = std::ranges::find(binaries, file.path, &Binary::member);
  return binary == binaries.end() ? nullptr : &graph_.node_of(**binary);
}

}  // namespace truewheel
