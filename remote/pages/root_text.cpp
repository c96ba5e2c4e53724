#include "remote/pages/root_text.h"

#include "base/errors/error.h"
#include "base/json/json.h"
#include "base/text/escapes.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/requirement.h"
#include "remote/http/url.h"
#include "remote/index/html.h"
#include "remote/index/selection.h"

namespace truewheel {
namespace {

/// `a/b` for `./a/b/index.html?x`.
std::string_view path_in_link(std::string_view href) {
  href = href.substr(0, href.find_first_of("?#"));
  if (href.starts_with("./")) href.remove_prefix(2);
  if (href.ends_with("/index.html")) href.remove_suffix(std::string_view("index.html").size());
  if (href.ends_with('/')) href.remove_suffix(1);
  return href;
}

std::string last_part_of_link(std::string_view href) {
  return percent_decode(base_name(path_in_link(href)));
}

}  // namespace

std::string project_in_link(const std::string& href) {
  const std::string name = last_part_of_link(href);
  const bool is_deeper = !is_http_url(href) && !href.starts_with('/') && has_text(path_in_link(href), "/");
  return is_valid_name(name) && !project_of_file(name) && !is_deeper ? normal_name(name) : "";
}

PageTexts root_texts(const RootListing& listing) {
  std::string anchors;
  Json projects = Json::array();
  for (const std::string& project : listing.projects) {
    anchors += fmt::format("<a href=\"{0}/\">{0}</a><br>\n", project);
    projects.push_back({{"name", project}});
  }
  for (const std::string& href : listing.other_links) {
    anchors += fmt::format("<a href=\"{}\">{}</a><br>\n", escape_markup(href),
                           escape_markup(printable(last_part_of_link(href))));
  }
  for (const ListedFile& file : listing.files) anchors += anchor_of_file(file);
  const Json page{{"meta", {{"api-version", "1.1"}}}, {"projects", std::move(projects)}};
  return {html_document("Projects", "1.1", anchors), json_text(page)};
}

RootListing parse_root_html(std::string_view html, const std::string& url) {
  RootListing listing;
  for_each_html_tag(html, [&](const HtmlTag& tag) {
    if (tag.name != "a" || !tag.attributes.contains("href")) return;
    const std::string href = escaped_link(trim(tag.attributes.at("href")));
    const std::string project = project_in_link(href);
    if (!project.empty()) listing.projects.insert(project);
    const std::string name = last_part_of_link(href);
    if (project_of_file(name)) return;
    const bool is_other_place = is_valid_name(name) && path_in_link(href) != project && !has_text(href, ":");
    if (is_http_url(href) || is_other_place) listing.other_links.insert(href);
  });
  listing.files = parse_html_page(html, url);
  std::erase_if(listing.files, [](const ListedFile& file) { return !project_of_file(file.name); });
  return listing;
}

RootListing parse_root_json(std::string_view json) {
  RootListing listing;
  try {
    const Json page = parse_json(json);
    for (const Json& project : page.at("projects")) {
      const auto name = project.at("name").get<std::string>();
      if (is_valid_name(name)) listing.projects.insert(normal_name(name));
    }
  } catch (const Json::exception&) {
    fail("it is not a list of projects");
  }
  return listing;
}

}  // namespace truewheel
