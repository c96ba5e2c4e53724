#include "remote/index/page.h"

#include <array>

#include "base/errors/error.h"
#include "base/json/json.h"
#include "base/log/log.h"
#include "base/text/escapes.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "remote/http/url.h"
#include "remote/index/html.h"

namespace truewheel {
namespace {

constexpr size_t max_files = 500'000;
constexpr size_t max_link_length = 8192;
constexpr int max_page_depth = 32;
/// In order of preference.
constexpr std::array<const char*, 6> hash_algorithms{"sha256", "sha512", "sha384", "sha224", "sha1", "md5"};

/// A malformed digest is kept, so that it fails to match. It is escaped once, however many pages pass it on.
ListedHash listed_hash(const std::string& algorithm, std::string_view hex) {
  return {algorithm, lowercase(percent_encode(hex, "%"))};
}

/// Finds `sha256=...` in a fragment or an attribute.
ListedHash hash_in(std::string_view text) {
  const std::vector<std::string> pieces = split_list(lowercase(text), "&");
  for (const std::string algorithm : hash_algorithms) {
    for (const std::string& piece : pieces) {
      if (piece.starts_with(algorithm + "=")) return listed_hash(algorithm, piece.substr(algorithm.size() + 1));
    }
  }
  return {};
}

void check_length(std::string_view link) {
  if (link.size() > max_link_length) fail("a link is longer than the limit of {} bytes", max_link_length);
}

/// Nothing for a link that cannot be followed.
std::optional<std::string> resolve(const std::string& base, const std::string& link) {
  check_length(link);
  try {
    return join_url(base, link);
  } catch (const Error& error) {
    log_debug("leaving out a link: {}", error.what());
    return std::nullopt;
  }
}

std::string name_in(const std::string& url) {
  return percent_decode(base_name(url.substr(0, url.find('?'))));
}

/// Completes `file` from its link, and lists it if that leads to a file with a safe name.
void add_file(ListedFile file, const std::string& base, const std::string& link, std::vector<ListedFile>& files) {
  const std::optional<std::string> url = resolve(base, link);
  if (!url) return;
  const size_t fragment = std::min(url->find('#'), url->size());
  file.url = url->substr(0, fragment);
  file.href = trim(std::string_view(link).substr(0, link.find('#')));
  if (file.hash.empty() && fragment < url->size()) file.hash = hash_in(url->substr(fragment + 1));
  if (file.name.empty()) file.name = name_in(file.url);
  if (!is_plain_file_name(file.name)) return;
  check_length(file.link());  // The base, the escapes and the hash all add to it.
  if (files.size() == max_files) fail("the page lists more than the limit of {} files", max_files);
  files.push_back(std::move(file));
}

ListedFile describe_anchor(const HtmlTag& anchor) {
  ListedFile file;
  for (const auto& [name, value] : anchor.attributes) {
    if (name == "data-requires-python") file.requires_python = value;
    if (name == "data-yanked") file.yanked = value;
    if (name == "data-size") file.size = parse_unsigned(value);
    if (name == "data-upload-time") file.upload_time = value;
    const bool about_metadata = name == "data-core-metadata" || name == "data-dist-info-metadata";
    if (about_metadata && !file.metadata && lowercase(value) != "false") file.metadata = hash_in(value);
  }
  return file;
}

/// Keys need no order here, and a sorted map finds them quickly however many there are.
using PageJson = nlohmann::json;

const PageJson& field(const PageJson& object, const char* key) {
  static const PageJson absent;
  return object.is_object() && object.contains(key) ? object[key] : absent;
}

std::string text_of(const PageJson& value) {
  return value.is_string() ? value.get<std::string>() : "";
}

ListedHash hash_of(const PageJson& hashes) {
  for (const char* algorithm : hash_algorithms) {
    const std::string hex = text_of(field(hashes, algorithm));
    if (!hex.empty()) return listed_hash(algorithm, hex);
  }
  return {};
}

ListedFile describe_entry(const PageJson& entry) {
  ListedFile file{.name = text_of(field(entry, "filename")),
                  .hash = hash_of(field(entry, "hashes")),
                  .requires_python = text_of(field(entry, "requires-python")),
                  .upload_time = text_of(field(entry, "upload-time"))};
  if (const PageJson& size = field(entry, "size"); size.is_number_unsigned()) file.size = size.get<uint64_t>();
  if (const PageJson& yanked = field(entry, "yanked"); yanked.is_string() || yanked == true) {
    file.yanked = text_of(yanked);
  }
  for (const char* key : {"dist-info-metadata", "core-metadata"}) {
    const PageJson& metadata = field(entry, key);
    if (metadata.is_object() || metadata == true) file.metadata = hash_of(metadata);
  }
  return file;
}

}  // namespace

std::string ListedFile::link() const {
  return url_without_login(url) + (hash.empty() ? "" : "#" + hash.text());
}

std::vector<ListedFile> parse_html_page(std::string_view text, const std::string& url) {
  std::vector<ListedFile> files;
  std::optional<std::string> base;
  for_each_html_tag(text, [&](const HtmlTag& tag) {
    const auto link = tag.attributes.find("href");
    if (link == tag.attributes.end()) return;
    if (tag.name == "base" && !base) base = resolve(url, link->second);
    if (tag.name != "a") return;
    const size_t place = files.size();
    add_file(describe_anchor(tag), base.value_or(url), link->second, files);
    if (base && place < files.size()) files[place].href = files[place].url;
  });
  return files;
}

std::vector<ListedFile> parse_json_page(std::string_view text, const std::string& url) {
  require_shallow_json(text, max_page_depth);
  const PageJson page = PageJson::parse(text, nullptr, false);
  if (page.is_discarded()) fail("the page is not valid JSON");
  const std::string api = text_of(field(field(page, "meta"), "api-version"));
  if (!api.empty() && !api.starts_with("1.")) fail("the page uses version {} of the index API; only 1.x is known", api);
  if (!field(page, "files").is_array()) fail("the page has no list of `files`");
  std::vector<ListedFile> files;
  for (const PageJson& entry : field(page, "files")) {
    if (!field(entry, "url").is_string()) fail("a file on the page has no `url`");
    add_file(describe_entry(entry), url, text_of(field(entry, "url")), files);
  }
  return files;
}

bool is_cut_html_page(std::string_view text, bool end_is_certain) {
  bool opened = false;
  bool closed = false;
  bool closes_links = false;
  bool in_link = false;
  const bool between_tags = for_each_html_tag(text, [&](const HtmlTag& tag) {
    if (tag.name == "html" || tag.name == "body") opened = true;
    if (tag.name == "/html" || tag.name == "/body") closed = true;
    if (tag.name == "/a") closes_links = true;
    if (tag.name == "a" || tag.name == "/a") in_link = tag.name == "a";
  });
  if (closed) return false;
  return !between_tags || (!end_is_certain && (opened || (closes_links && in_link)));
}

bool is_login_page(std::string_view text) {
  bool found = false;
  for_each_html_tag(text, [&](const HtmlTag& tag) {
    const auto type = tag.attributes.find("type");
    if (tag.name == "input" && type != tag.attributes.end() && lowercase(type->second) == "password") found = true;
  });
  return found;
}

void require_names_in_links(const std::vector<ListedFile>& files) {
  Problems problems;
  for (const ListedFile& file : files) {
    if (name_in(file.url) == file.name) continue;
    problems.add("cannot link to `{}`: installers take the name from the address, which is {}", file.name,
                 shown_url(file.url));
  }
  problems.raise_if_any();
}

std::string html_page(const std::vector<ListedFile>& files) {
  std::string page =
      "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"pypi:repository-version\" content=\"1.0\">\n<title>Links</title>\n</head>\n<body>\n";
  const auto attribute = [&](std::string_view name, std::string_view value) {
    page += fmt::format(" {}=\"{}\"", name, escape_markup(value));
  };
  for (const ListedFile& file : files) {
    page += "<a";
    attribute("href", file.link());
    if (!file.requires_python.empty()) attribute("data-requires-python", file.requires_python);
    if (file.yanked) attribute("data-yanked", *file.yanked);
    if (file.metadata) attribute("data-core-metadata", file.metadata->empty() ? "true" : file.metadata->text());
    page += fmt::format(">{}</a><br>\n", escape_markup(file.name));
  }
  return page + "</body>\n</html>\n";
}

}  // namespace truewheel
