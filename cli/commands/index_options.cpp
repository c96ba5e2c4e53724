#include "cli/commands/index_options.h"

#include "base/text/text.h"

namespace truewheel {
namespace {

std::vector<std::string> globs_from(const Arguments& arguments, const std::string& key) {
  std::vector<std::string> globs;
  for (const std::string& value : arguments.values(key)) {
    const std::vector<std::string> pieces = split_list(lowercase(value), ",");
    globs.insert(globs.end(), pieces.begin(), pieces.end());
    if (pieces.empty()) globs.emplace_back();
  }
  return globs;
}

}  // namespace

std::vector<Option> network_options() {
  return {{"--retries", "N", "Further tries after a lost connection or a server's error (default 4)"},
          {"--timeout", "SECONDS", "How long to wait for a connection or the next byte (default 60)"}};
}

HttpOptions http_options_from(const Arguments& arguments) {
  const HttpOptions usual;
  return {.retries = static_cast<unsigned>(arguments.number("--retries", 0, 100).value_or(usual.retries)),
          .timeout_seconds =
              static_cast<unsigned>(arguments.number("--timeout", 1, 86400).value_or(usual.timeout_seconds))};
}

std::vector<Option> index_options() {
  return {{.names = "-i,--index-url",
           .value = "URL",
           .help = "The index, as pip takes it",
           .required = true,
           .variable = "TRUEWHEEL_INDEX_URL"},
          {"--only-local", "GLOB", "Only this local version, such as rocm7.14; empty for none", true},
          {"--only-python", "GLOB", "Only wheels with this Python tag, such as cp312", true},
          {"--only-platform", "GLOB", "Only wheels with this platform tag, such as 'manylinux*_x86_64'", true},
          {"--yanked", "", "Take yanked files too"}};
}

PackageIndex index_from(const Arguments& arguments) {
  return {*arguments.value("--index-url"), http_options_from(arguments)};
}

FileFilter filter_from(const Arguments& arguments) {
  FileFilter filter{.local_versions = globs_from(arguments, "--only-local"),
                    .python_tags = globs_from(arguments, "--only-python"),
                    .platforms = globs_from(arguments, "--only-platform"),
                    .yanked = arguments.has("--yanked")};
  for (std::string& label : filter.local_versions) {
    if (label.starts_with('+')) label.erase(0, 1);
    label = parse_local_label(label).value_or(label);
  }
  return filter;
}

std::vector<Option> store_options() {
  return {{.names = "--store",
           .value = "[NAME=]URL",
           .help = "https://ENDPOINT/BUCKET/FOLDER, with keys in $NAME_ACCESS_KEY_ID and $NAME_SECRET_ACCESS_KEY; NAME "
                   "is AWS unless given",
           .repeatable = true,
           .required = true},
          {"--acl", "[NAME=]ACL", "A canned ACL such as public-read, for the named store or for all", true},
          {"--overwrite", "", "Allow published objects to be replaced"},
          {"--part-size", "MIB", "Send larger wheels in parts of this size (default 64)"},
          {"--dry-run", "", "Do everything but upload"}};
}

std::vector<Store> stores_from(const Arguments& arguments) {
  return configure_stores(arguments.values("--store"), arguments.values("--acl"), http_options_from(arguments));
}

PublishOptions publish_options_from(const Arguments& arguments) {
  PublishOptions options{.overwrite = arguments.has("--overwrite"), .dry_run = arguments.has("--dry-run")};
  if (const auto mebibytes = arguments.number("--part-size", 5, 5000)) options.part_size = *mebibytes << 20;
  return options;
}

}  // namespace truewheel
