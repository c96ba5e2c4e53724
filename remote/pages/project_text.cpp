// https://packaging.python.org/en/latest/specifications/simple-repository-api/
#include "remote/pages/project_text.h"

#include <algorithm>
#include <map>

#include "base/errors/error.h"
#include "base/json/json.h"
#include "base/text/escapes.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "remote/http/url.h"
#include "remote/index/selection.h"

namespace truewheel {
namespace {

constexpr int project_record_format = 1;
constexpr const char* unchecked_hash_mark = "unchecked";

/// The pages are UTF-8, whatever those were that a text came from.
std::string as_page_text(const std::string& text) {
  return is_utf8(text) ? text : printable(text);
}

Json json_of_hash(const ListedHash& hash) {
  return hash.empty() ? Json::object() : Json{{hash.algorithm, hash.hex}};
}

Json json_of_file(const ListedFile& file) {
  Json entry{
      {"filename", as_page_text(file.name)}, {"url", escaped_link(file.href)}, {"hashes", json_of_hash(file.hash)}};
  if (!file.requires_python.empty()) entry["requires-python"] = as_page_text(file.requires_python);
  // The old name is left out here: pip from 22.3 to 23.1 fails on it.
  if (file.metadata) entry["core-metadata"] = file.metadata->empty() ? Json(true) : json_of_hash(*file.metadata);
  if (file.yanked) entry["yanked"] = file.yanked->empty() ? Json(true) : Json(as_page_text(*file.yanked));
  if (file.size) entry["size"] = *file.size;
  if (!file.upload_time.empty()) entry["upload-time"] = as_page_text(file.upload_time);
  return entry;
}

std::vector<std::string> versions_on_page(const std::string& project, const ProjectRecord& record) {
  std::vector<Version> versions;
  for (const PagedFile& file : record.files) {
    if (std::optional<Version> version = version_of(file.link, project)) versions.push_back(std::move(*version));
  }
  std::ranges::stable_sort(versions,
                           [](const auto& left, const auto& right) { return compare_versions(left, right) < 0; });
  std::vector<std::string> texts;
  std::set<std::string> seen;
  for (const Version& version : versions) {
    if (seen.insert(version.text()).second) texts.push_back(version.text());
  }
  return texts;
}

}  // namespace

std::string anchor_of_file(const ListedFile& file) {
  std::string anchor = "<a";
  const auto attribute = [&](std::string_view name, const std::string& value) {
    // HTML reads a bare carriage return as a line feed.
    anchor += fmt::format(" {}=\"{}\"", name, replace_all(escape_markup(as_page_text(value)), "\r", "&#13;"));
  };
  attribute("href", escaped_link(file.href) + (file.hash.empty() ? "" : "#" + file.hash.text()));
  if (!file.requires_python.empty()) attribute("data-requires-python", file.requires_python);
  if (file.metadata) {
    // The second is the name from before PEP 714, which is all that pip knows before 23.2.
    for (const char* name : {"data-core-metadata", "data-dist-info-metadata"}) {
      attribute(name, file.metadata->empty() ? "true" : file.metadata->text());
    }
  }
  if (file.yanked) attribute("data-yanked", *file.yanked);
  // uv reads these two, the time for `--exclude-newer`.
  if (file.size) attribute("data-size", std::to_string(*file.size));
  if (!file.upload_time.empty()) attribute("data-upload-time", file.upload_time);
  return fmt::format("{}>{}</a><br>\n", anchor, escape_markup(as_page_text(file.name)));
}

std::string html_document(std::string_view title, std::string_view api_version, std::string_view anchors) {
  return fmt::format(
      "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"pypi:repository-version\" content=\"{1}\">\n<title>{0}</title>\n</head>\n"
      "<body>\n<h1>{0}</h1>\n{2}</body>\n</html>\n",
      escape_markup(title), api_version, anchors);
}

PageTexts project_texts(const std::string& project, const ProjectRecord& record) {
  std::string anchors;
  Json files = Json::array();
  Json stamps = Json::array();
  for (const PagedFile& file : record.files) {
    anchors += anchor_of_file(file.link);
    files.push_back(json_of_file(file.link));
    if (!file.stamp) continue;
    stamps.push_back(Json::array({file.link.name, file.stamp->etag, file.stamp->modified, file.stamp->metadata_etag}));
    if (file.hash_is_unchecked) stamps.back().push_back(unchecked_hash_mark);
  }
  Json own{{"format", project_record_format}, {"taken-in", record.taken_in}, {"stored", std::move(stamps)}};
  for (const ListedFile& link : record.set_aside) own["set-aside"]["files"].push_back(json_of_file(link));
  // Version 1.1 demands the size of every file, which a link to an outside one may not give.
  const bool has_sizes =
      std::ranges::all_of(record.files, [](const PagedFile& file) { return file.link.size.has_value(); });
  const char* api_version = has_sizes ? "1.1" : "1.0";
  const Json page{{"meta", {{"api-version", api_version}}},
                  {"name", project},
                  {"versions", versions_on_page(project, record)},
                  {"files", std::move(files)},
                  {"_truewheel", std::move(own)}};
  return {html_document("Links for " + project, api_version, anchors), json_text(page)};
}

bool is_project_record(std::string_view json) {
  return has_text(json, R"("_truewheel":)");
}

ProjectRecord parse_project_record(std::string_view json, const std::string& url) {
  ProjectRecord record;
  std::map<std::string, FileStamp> stamps;
  std::set<std::string> unchecked;
  try {
    const Json page = parse_json(json);
    const Json& own = page.at("_truewheel");
    if (own.at("format") != project_record_format) fail("a later release of truewheel wrote the page");
    record.taken_in = own.at("taken-in").get<std::set<std::string>>();
    for (const auto& row : own.at("stored").get<std::vector<std::vector<std::string>>>()) {
      if (row.size() < 4) fail("the page's record of a file is cut short");
      stamps[row[0]] = {row[1], row[2], row[3]};
      if (row.size() > 4 && row[4] == unchecked_hash_mark) unchecked.insert(row[0]);
    }
    if (own.contains("set-aside")) record.set_aside = parse_json_page(json_text(own.at("set-aside")), url);
  } catch (const Json::exception& error) {
    fail("the page's record is damaged: {}", error.what());
  }
  for (ListedFile& link : parse_json_page(json, url)) {
    const auto stamp = stamps.extract(link.name);
    const bool is_unchecked = stamp && unchecked.contains(link.name);
    record.files.push_back({std::move(link), stamp ? std::optional(stamp.mapped()) : std::nullopt, is_unchecked});
  }
  return record;
}

}  // namespace truewheel
