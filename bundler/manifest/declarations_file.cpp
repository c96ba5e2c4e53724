#include "bundler/manifest/declarations_file.h"

#include <map>
#include <set>

#include "base/errors/error.h"
#include "base/json/json.h"
#include "base/text/text.h"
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

Manifest read_format_1(const Json& document) {
  const Origin origin{Origin::Kind::wheel, "the wheel's truewheel.json"};
  Manifest manifest;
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
                                  .origin = origin});
  }
  const auto injected = document.value("injected", std::set<std::string>());
  for (LibraryRule& library : manifest.libraries) library.injected = injected.contains(library.member);
  for (const Json& file : document.at("files")) {
    manifest.files.push_back({.dest = file.at("dest"),
                              .executable = file.at("executable"),
                              .optional = file.at("optional"),
                              .members = file.at("members"),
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
    for (const SiblingRule& sibling : manifest.siblings) std::ranges::for_each(sibling.via, parse_requirement);
  });
  return manifest;
}

}  // namespace

std::optional<std::string> declarations_text(const Manifest& manifest) {
  if (manifest.exclude.empty() && manifest.optional_members.empty() && manifest.optional_plugins.empty() &&
      manifest.libraries.empty() && manifest.files.empty() && manifest.siblings.empty() &&
      manifest.fixed_folders.empty()) {
    return std::nullopt;
  }
  const auto library = [](const LibraryRule& rule) {
    return Json{{"name", rule.name},
                {"member", rule.member},
                {"aliases", rule.aliases},
                {"needed_by", rule.needed_by},
                {"optional", rule.optional}};
  };
  const auto file = [](const FileRule& rule) {
    return Json{
        {"dest", rule.dest}, {"members", rule.members}, {"executable", rule.executable}, {"optional", rule.optional}};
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

}  // namespace truewheel
