#include "base/text/posix_path.h"

#include <algorithm>
#include <vector>

#include "base/text/text.h"

namespace truewheel {
namespace {

/// Whether the path has an empty part, `.` or `..`. It is asked of every member of a wheel, so it allocates nothing.
bool has_odd_part(std::string_view path) {
  while (true) {
    const std::string_view part = path.substr(0, path.find('/'));
    if (part.empty() || part == "." || part == "..") return true;
    if (part.size() == path.size()) return false;
    path.remove_prefix(part.size() + 1);
  }
}

}  // namespace

std::string base_name(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string stem_of(std::string_view path) {
  const std::string name = base_name(path);
  return name.substr(0, name.find('.'));
}

std::string folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return "";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path;
  path.reserve(folder.size() + 1 + name.size());
  path = folder;
  if (!path.empty() && !name.empty() && !path.ends_with('/')) path += '/';
  return path.append(name);
}

std::string normal_path(std::string_view path) {
  const bool absolute = path.starts_with('/');
  if (!has_odd_part(path.substr(absolute ? 1 : 0))) return std::string(path);
  std::vector<std::string> parts;
  for (std::string& part : split(path, '/')) {
    if (part.empty() || part == ".") continue;
    if (part == ".." && !parts.empty() && parts.back() != "..") {
      parts.pop_back();
    } else if (part != ".." || !absolute) {
      parts.push_back(std::move(part));
    }
  }
  return (absolute ? "/" : "") + join(parts, "/");
}

std::string relative_path(std::string_view from, std::string_view to) {
  const auto parts = [](std::string_view path) { return path.empty() ? std::vector<std::string>() : split(path, '/'); };
  const std::vector<std::string> start = parts(from);
  const std::vector<std::string> end = parts(to);
  const auto [up, down] = std::ranges::mismatch(start, end);
  std::vector<std::string> way(static_cast<size_t>(start.end() - up), "..");
  way.insert(way.end(), down, end.end());
  return join(way, "/");
}

bool is_plain_relative_path(std::string_view path) {
  const auto forbidden = [](unsigned char c) { return c < 0x20 || c == 0x7F || c == '\\'; };
  return std::ranges::none_of(path, forbidden) && !has_odd_part(path);
}

bool is_plain_file_name(std::string_view name) {
  return is_plain_relative_path(name) && !has_text(name, "/");
}

}  // namespace truewheel
