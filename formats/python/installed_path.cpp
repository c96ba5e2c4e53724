#include "formats/python/installed_path.h"

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/elf/path_tokens.h"
#include "formats/python/metadata.h"

namespace truewheel {
namespace {

constexpr std::string_view prefix_folder = "/home/environment";
constexpr std::string_view scripts_folder = "/home/environment/bin";
constexpr std::string_view site_folder = "/home/environment/lib/python/site-packages";

}  // namespace

SchemePath scheme_path(std::string_view member) {
  const size_t slash = member.find('/');
  const size_t second = slash == std::string_view::npos ? slash : member.find('/', slash + 1);
  if (second == std::string_view::npos || !member.substr(0, slash).ends_with(".data")) return {.rest = member};
  return {member.substr(0, slash), member.substr(slash + 1, second - slash - 1), member.substr(second + 1)};
}

std::string in_scheme(std::string_view member, std::string_view scheme, std::string_view rest) {
  return join_path(join_path(scheme_path(member).data_folder, scheme), rest);
}

bool says_root_is_purelib(std::string_view wheel_info) {
  return lowercase(Metadata(wheel_info).value("Root-Is-Purelib").value_or("")) == "true";
}

std::string_view scheme_of(std::string_view member, bool root_is_purelib) {
  const SchemePath path = scheme_path(member);
  if (!path.data_folder.empty()) return path.scheme;
  return root_is_purelib ? "purelib" : "platlib";
}

std::string installed_path(std::string_view member) {
  const auto [data_folder, scheme, rest] = scheme_path(member);
  if (data_folder.empty() || scheme == "platlib" || scheme == "purelib") return join_path(site_folder, rest);
  if (scheme == "scripts") return join_path(scripts_folder, rest);
  if (scheme == "data") return join_path(prefix_folder, rest);
  return join_path(prefix_folder, member);
}

std::string site_path(std::string_view relative) {
  return normal_path(join_path(site_folder, relative));
}

std::string relative_to_site(std::string_view installed) {
  return relative_path(site_folder, installed);
}

std::string folder_reached(const std::string& entry, std::string_view from_folder) {
  const std::string python_folder = folder_of(site_folder);
  std::string path = normal_path(replace_token(entry, "ORIGIN", from_folder));
  if (path.starts_with(python_folder)) {
    path.erase(python_folder.size(), path.find('/', python_folder.size()) - python_folder.size());
  }
  return path;
}

bool is_in_site_packages(std::string_view installed) {
  return installed.starts_with(site_folder) &&
         (installed.size() == site_folder.size() || installed[site_folder.size()] == '/');
}

bool is_script(std::string_view installed) {
  return folder_of(installed) == scripts_folder;
}

std::string origin_entry(std::string_view from_folder, std::string_view to_folder) {
  return join_path("$ORIGIN", relative_path(from_folder, to_folder));
}

}  // namespace truewheel
