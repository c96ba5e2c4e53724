#include "bundler/manifest/declarations_file.h"

#include <map>
#include <set>

#include "base/errors/error.h"
#include "base/json/json.h"
#include "base/text/text.h"
#include "bundler/gpu/gpu.h"
#include "formats/python/requirement.h"

namespace truewheel {
namespace {

constexpr int declarations_format = 1;

using Texts = std::vector<std::string>;

Json globs_of(const std::vector<Pattern>& patterns) {
  std::set<std::string> globs;
  for (const Pattern& pattern : patterns) globs.insert(pattern.glob);
  return globs;
}

template <typename Rule, typename Describe>
Json sorted_list(const std::vector<Rule>& rules, const Describe& describe) {
  std::multimap<std::string, Json> by_text;
  for (const Rule& rule : rules) {
    const Json json = describe(rule);
    by_text.emplace(json_text(json), json);
  }
  Json list = Json::array();
  for (auto& [text, json] : by_text) list.push_back(std::move(json));
  return list;
}

void read_recorded_promises(const Json& document, const Origin& origin, Manifest& manifest) {
  manifest.gpu_archs = gpu_names(parse_gpu_lists(document.value("gpu_archs", Texts())));
  manifest.optional_gpu_code = document.value("optional_gpu_code", false);
  for (const Json& gap : document.value("gpu_gaps", Json::array())) {
    GpuGapRule rule{.members = gap.at("members"),
                    .built_for = parse_target_names(gap.at("built_for").get<Texts>()),
                    .gpu_archs = gpu_names(parse_gpu_lists(gap.at("gpu_archs").get<Texts>())),
                    .origin = origin};
    if (gap.contains("containers")) {
      if (!gap.at("containers").is_number_unsigned()) fail("`containers` is not a whole number");
      rule.containers = gap.at("containers").get<uint64_t>();
    }
    manifest.gpu_gaps.push_back(std::move(rule));
  }
  if (!document.contains("max_size")) return;
  if (!document.at("max_size").is_number_unsigned()) fail("`max_size` is not a number of bytes");
  manifest.max_size = document.at("max_size").get<uint64_t>();
}

void record_promises(const Manifest& manifest, Json& document) {
  const auto gap = [](const GpuGapRule& rule) {
    Json json{{"members", rule.members}, {"built_for", rule.built_for}, {"gpu_archs", rule.gpu_archs}};
    if (rule.containers) json["containers"] = *rule.containers;
    return json;
  };
  if (!manifest.gpu_archs.empty()) document["gpu_archs"] = manifest.gpu_archs;
  if (!manifest.gpu_archs.empty() && manifest.optional_gpu_code) document["optional_gpu_code"] = true;
  if (!manifest.gpu_gaps.empty()) document["gpu_gaps"] = sorted_list(manifest.gpu_gaps, gap);
  if (manifest.max_size) document["max_size"] = *manifest.max_size;
}

Manifest read_format_1(const Json& document) {
  const Origin origin{Origin::Kind::wheel, "the wheel's truewheel.json"};
  Manifest manifest{.is_recorded = true};
  for (const std::string& glob : document.at("exclude").get<Texts>()) manifest.exclude.push_back({glob, origin});
  for (const std::string& glob : document.at("optional_members").get<Texts>()) {
    manifest.optional_members.push_back({glob, origin});
  }
  for (const std::string& glob : document.value("optional_plugins", Texts())) {
    manifest.optional_plugins.push_back({glob, origin});
  }
  manifest.fixed_folders = document.value("fixed_folders", Texts());
  for (const Json& library : document.at("libraries")) {
    manifest.libraries.push_back({.name = library.at("name"),
                                  .aliases = library.at("aliases"),
                                  .needed_by = library.at("needed_by"),
                                  .member = library.at("member"),
                                  .optional = library.at("optional"),
                                  .preload = library.value("preload", false),
                                  .origin = origin});
  }
  const auto injected = document.value("injected", std::set<std::string>());
  for (LibraryRule& library : manifest.libraries) library.injected = injected.contains(library.member);
  for (const Json& file : document.at("files")) {
    manifest.files.push_back({.dest = file.at("dest"),
                              .executable = file.at("executable"),
                              .optional = file.at("optional"),
                              .members = file.at("members"),
                              .variables = file.value("variables", Texts()),
                              .origin = origin});
  }
  for (const Json& sibling : document.at("siblings")) {
    manifest.siblings.push_back({.distribution = sibling.at("distribution"),
                                 .via = sibling.at("via"),
                                 .dir = sibling.at("dir"),
                                 .libraries = sibling.at("libraries"),
                                 .needed_by = sibling.at("needed_by"),
                                 .optional = sibling.at("optional"),
                                 .origin = origin});
  }
  with_context("the wheel's truewheel.json is damaged", [&] {
    read_recorded_promises(document, origin, manifest);
    for (const SiblingRule& sibling : manifest.siblings) std::ranges::for_each(sibling.via, parse_requirement);
  });
  return manifest;
}

}  // namespace

std::optional<std::string> declarations_text(const Manifest& manifest) {
  if (!manifest.is_recorded && manifest.exclude.empty() && manifest.optional_members.empty() &&
      manifest.optional_plugins.empty() && manifest.libraries.empty() && manifest.files.empty() &&
      manifest.siblings.empty() && manifest.fixed_folders.empty() && manifest.gpu_archs.empty() &&
      manifest.gpu_gaps.empty() && !manifest.max_size) {
    return std::nullopt;
  }
  const auto library = [](const LibraryRule& rule) {
    Json json{{"name", rule.name},
              {"member", rule.member},
              {"aliases", rule.aliases},
              {"needed_by", rule.needed_by},
              {"optional", rule.optional}};
    if (rule.preload) json["preload"] = true;
    return json;
  };
  const auto file = [](const FileRule& rule) {
    Json json{
        {"dest", rule.dest}, {"members", rule.members}, {"executable", rule.executable}, {"optional", rule.optional}};
    if (!rule.variables.empty()) json["variables"] = rule.variables;
    return json;
  };
  const auto sibling = [](const SiblingRule& rule) {
    return Json{{"distribution", rule.distribution},
                {"via", rule.via},
                {"dir", rule.dir},
                {"libraries", rule.libraries},
                {"needed_by", rule.needed_by},
                {"optional", rule.optional}};
  };
  Json document{{"format", declarations_format},
                {"exclude", globs_of(manifest.exclude)},
                {"optional_members", globs_of(manifest.optional_members)},
                {"libraries", sorted_list(manifest.libraries, library)},
                {"files", sorted_list(manifest.files, file)},
                {"siblings", sorted_list(manifest.siblings, sibling)}};
  if (!manifest.optional_plugins.empty()) document["optional_plugins"] = globs_of(manifest.optional_plugins);
  if (!manifest.fixed_folders.empty()) {
    document["fixed_folders"] = std::set(manifest.fixed_folders.begin(), manifest.fixed_folders.end());
  }
  std::set<std::string> injected;
  for (const LibraryRule& rule : manifest.libraries) {
    if (rule.injected) injected.insert(rule.member);
  }
  if (!injected.empty()) document["injected"] = injected;
  record_promises(manifest, document);
  return json_text(document);
}

Manifest parse_declarations(const std::string& text) {
  const Json document = with_context("the wheel's truewheel.json is damaged", [&] { return parse_json(text); });
  try {
    if (document.at("format") != declarations_format) {
      fail("the wheel's truewheel.json has format {}; this truewheel reads format {}", document.at("format").dump(),
           declarations_format);
    }
    return read_format_1(document);
  } catch (const Json::exception& error) {
    fail("the wheel's truewheel.json is damaged: {}", error.what());
  }
}

Manifest recorded_declarations(const std::optional<std::string>& text) {
  return text ? parse_declarations(*text) : Manifest();
}

}  // namespace truewheel
