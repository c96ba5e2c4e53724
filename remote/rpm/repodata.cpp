#include "remote/rpm/repodata.h"

#include <map>
#include <pugixml.hpp>

#include "base/errors/error.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

/// pugixml does not resolve namespaces, and a writer may choose any prefix.
std::string_view local_name(pugi::xml_node node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

std::vector<pugi::xml_node> children(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node node : parent.children()) {
    if (local_name(node) == name) found.push_back(node);
  }
  return found;
}

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([name](pugi::xml_node node) { return local_name(node) == name; });
}

std::string text_of(pugi::xml_node node) {
  return std::string(trim(node.child_value()));
}

/// The document points into `xml`.
pugi::xml_node load(pugi::xml_document& document, std::string& xml, std::string_view root) {
  const pugi::xml_parse_result result = document.load_buffer_inplace(xml.data(), xml.size());
  if (!result) fail("it is not XML ({} at byte {})", result.description(), result.offset);
  if (local_name(document.document_element()) != root) {
    fail("it starts with <{}>, not <{}>", document.document_element().name(), root);
  }
  return document.document_element();
}

RepositoryFile read_file_entry(pugi::xml_node node) {
  const pugi::xml_node checksum = child(node, "checksum");
  const pugi::xml_node size = child(node, "size");
  const std::string algorithm = lowercase(checksum.attribute("type").value());
  return {.location = normal_path(child(node, "location").attribute("href").value()),
          .algorithm = algorithm == "sha" ? "sha1" : algorithm,
          .checksum = lowercase(text_of(checksum)),
          .size = parse_unsigned(size.attribute("package").as_string(text_of(size).c_str()))};
}

RpmVersion read_version(pugi::xml_node node) {
  return {node.attribute("epoch").as_ullong(), node.attribute("ver").value(), node.attribute("rel").value()};
}

Capability read_capability(pugi::xml_node entry) {
  static const std::map<std::string_view, std::string> relations{{"", ""},     {"EQ", "="}, {"LT", "<"},
                                                                 {"LE", "<="}, {"GT", ">"}, {"GE", ">="}};
  const auto relation = relations.find(entry.attribute("flags").value());
  if (relation == relations.end()) fail("`{}` is not a relation between versions", entry.attribute("flags").value());
  return {entry.attribute("name").value(), relation->second, read_version(entry)};
}

RpmPackage read_package(pugi::xml_node node) {
  RpmPackage package{.name = text_of(child(node, "name")),
                     .version = read_version(child(node, "version")),
                     .architecture = text_of(child(node, "arch")),
                     .file = read_file_entry(node)};
  if (package.name.empty() || package.version.version.empty()) fail("a package has no name or no version");
  const pugi::xml_node format = child(node, "format");
  package.provides.push_back({package.name, "=", package.version});
  for (const pugi::xml_node entry : children(child(format, "provides"), "entry")) {
    package.provides.push_back(read_capability(entry));
  }
  for (const pugi::xml_node path : children(format, "file")) package.provides.push_back({path.child_value()});
  for (const pugi::xml_node entry : children(child(format, "requires"), "entry")) {
    Capability required = read_capability(entry);
    if (required.name.starts_with("rpmlib(")) continue;  // Features of rpm itself.
    (entry.attribute("pre").as_bool() ? package.script_requirements : package.requirements).push_back(required);
  }
  return package;
}

}  // namespace

void require_fetchable(const RepositoryFile& file) {
  if (!is_plain_relative_path(file.location) || has_text(file.location, ":/")) {
    fail("the location `{}` is not a path inside the repository", file.location);
  }
  if (file.checksum.empty() || !contains(split("sha1 sha224 sha256 sha384 sha512", ' '), file.algorithm)) {
    fail("`{}` has no SHA-1 or SHA-2 checksum; remake the repository with `createrepo_c --checksum sha256`",
         file.location);
  }
}

std::string RpmPackage::label() const {
  return fmt::format("{}-{}.{}", name, version.text(), architecture);
}

RepositoryIndex parse_repomd(std::string xml) {
  pugi::xml_document document;
  std::map<std::string, RepositoryFile> files;
  for (const pugi::xml_node data : children(load(document, xml, "repomd"), "data")) {
    files[data.attribute("type").value()] = read_file_entry(data);
  }
  if (!files.contains("primary")) fail("it lists no primary metadata");
  RepositoryIndex index{.primary = files["primary"]};
  if (files.contains("filelists")) index.filelists = files["filelists"];
  return index;
}

std::vector<RpmPackage> parse_primary(std::string xml, const Architecture& architecture) {
  pugi::xml_document document;
  std::vector<RpmPackage> packages;
  for (const pugi::xml_node node : children(load(document, xml, "metadata"), "package")) {
    const std::string name = text_of(child(node, "arch"));
    if (name == "noarch" || architecture_named(name == "armv7hl" ? "armv7l" : name) == &architecture) {
      packages.push_back(read_package(node));
    }
  }
  return packages;
}

void add_listed_paths(std::string filelists_xml, const std::function<bool(const std::string&)>& wanted,
                      std::span<RpmPackage> packages) {
  std::multimap<std::string, RpmPackage*> by_checksum;
  for (RpmPackage& package : packages) by_checksum.emplace(package.file.checksum, &package);
  pugi::xml_document document;
  for (const pugi::xml_node node : children(load(document, filelists_xml, "filelists"), "package")) {
    auto [owner, end] = by_checksum.equal_range(lowercase(node.attribute("pkgid").value()));
    for (; owner != end; ++owner) {
      for (const pugi::xml_node path : children(node, "file")) {
        if (wanted(path.child_value())) owner->second->provides.push_back({path.child_value()});
      }
    }
  }
}

std::string soname_capability(const std::string& soname, const Architecture& architecture) {
  return architecture.is_64 ? soname + "()(64bit)" : soname;
}

}  // namespace truewheel
