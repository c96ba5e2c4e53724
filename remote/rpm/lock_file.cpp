#include "remote/rpm/lock_file.h"

#include "base/errors/error.h"
#include "base/json/json.h"
#include "base/system/text_file.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

constexpr int format_version = 1;
constexpr uint64_t max_lock_size = 16 << 20;

LockedPackage read_locked_package(const Json& entry) {
  LockedPackage package{.label = entry.at("package"),
                        .repository = entry.at("repository").get<size_t>() - 1,
                        .file = {.location = entry.at("location"),
                                 .algorithm = lowercase(entry.at("algorithm").get<std::string>()),
                                 .checksum = lowercase(entry.at("checksum").get<std::string>())}};
  if (entry.contains("size")) package.file.size = entry.at("size").get<uint64_t>();
  require_fetchable(package.file);
  return package;
}

SysrootLock parse_lock(const std::string& text) {
  const Json json = parse_json(text);
  if (json.at("format") != format_version) fail("it is not in format {}", format_version);
  SysrootLock lock{.architecture = json.at("architecture"),
                   .request = {json.at("requested"), json.at("excluded"), json.at("dependencies")}};
  for (const Json& entry : json.at("packages")) lock.packages.push_back(read_locked_package(entry));
  for (const Json& entry : json.value("licence_packages", Json::array())) {
    lock.licence_packages.push_back(read_locked_package(entry));
  }
  if (lock.packages.empty()) fail("it lists no package");
  return lock;
}

Json locked_packages_json(const std::vector<LockedPackage>& packages) {
  Json list = Json::array();
  for (const auto& [label, repository, file] : packages) {
    list.push_back({{"package", label},
                    {"repository", repository + 1},
                    {"location", file.location},
                    {"algorithm", file.algorithm},
                    {"checksum", file.checksum}});
    if (file.size) list.back()["size"] = *file.size;
  }
  return list;
}

}  // namespace

std::string lock_file_text(const SysrootLock& lock) {
  Json json{{"format", format_version},
            {"architecture", lock.architecture},
            {"requested", lock.request.wanted},
            {"excluded", lock.request.excluded},
            {"dependencies", lock.request.with_dependencies},
            {"packages", locked_packages_json(lock.packages)}};
  if (!lock.licence_packages.empty()) json["licence_packages"] = locked_packages_json(lock.licence_packages);
  return json_text(json);
}

SysrootLock read_lock_file(const std::string& path) {
  const std::string text = read_text_file(path, max_lock_size);
  const auto reject = [&path](const char* cause) {
    return Error(fmt::format("`{}` is not a usable lock file: {}\n`--update-lock` writes it anew.", path, cause));
  };
  try {
    return parse_lock(text);
  } catch (const Json::exception& error) {
    throw reject(error.what());
  } catch (const Error& error) {
    throw reject(error.what());
  }
}

}  // namespace truewheel
