#include "bundler/report/lddtree.h"

#include "base/json/json.h"
#include "base/system/file.h"
#include "bundler/resolve/dependency_tree.h"
#include "bundler/resolve/resolver.h"

namespace truewheel {
namespace {

Json platform_json(const ElfFile& elf) {
  return {{"architecture", architecture_label(elf.identity)}, {"x86_isa_level", elf.x86_isa_level}};
}

Json library_json(const Need& need) {
  if (need.binary == nullptr) {
    return {{"soname", need.name},
            {"path", nullptr},
            {"realpath", nullptr},
            {"platform", nullptr},
            {"needed", Json::array()}};
  }
  const ElfFile& elf = *need.binary->elf;
  return {{"soname", need.name},
          {"path", need.found_at},
          {"realpath", need.binary->source},
          {"platform", platform_json(elf)},
          {"needed", elf.needed}};
}

/// The fields of auditwheel's `lddtree`.
Json tree_json(const std::string& path, const Resolution& resolution) {
  const Binary& root = *resolution.binaries.front();
  const ElfFile& elf = *root.elf;
  const std::vector<std::string> none;
  Json json{{"interpreter", elf.interpreter ? Json(*elf.interpreter) : Json()},
            {"libc", elf.libc() ? Json(libc_name(*elf.libc())) : Json()},
            {"path", path},
            {"realpath", root.source},
            {"platform", platform_json(elf)},
            {"needed", elf.needed},
            {"rpath", elf.runpath ? none : elf.search_path()},
            {"runpath", elf.runpath ? elf.search_path() : none},
            {"libraries", Json::object()}};
  for (const Binary* binary : resolution.binaries) {
    for (const Need& need : binary->needs) {
      if (!json["libraries"].contains(need.name)) json["libraries"][need.name] = library_json(need);
    }
  }
  return json;
}

}  // namespace

std::string lddtree_report(const std::string& path, const SystemOptions& options, OutputFormat format) {
  const std::optional<std::string> source = Sysroot(options.sysroot).resolve(absolute_path(path));
  if (!source) refuse("cannot access {}. No such file", path);
  const ElfFile elf = with_context(path, [&] { return read_elf(File::open(*source)); });
  if (!elf.loadable) fail("{}: not a program or shared library of a known architecture", path);

  const Target target{architecture_of(elf.identity), elf.libc().value_or(Libc::glibc)};
  SystemLibraries system(*target.architecture, target.libc,
                         {.sysroot = options.sysroot, .ldpaths = options.ldpaths, .exact = true});
  const Manifest no_declarations;
  // A program's `$ORIGIN` is where it really is; a library's is where it was found.
  const Binary root{.kind = Binary::Kind::needed_library,
                    .elf = &elf,
                    .source = *source,
                    .found_at = elf.is_program() ? *source : absolute_path(path)};
  const Resolution resolution = resolve({root}, {target, nullptr, no_declarations, &system});
  return format == OutputFormat::json ? json_text(tree_json(path, resolution)) : dependency_tree(resolution);
}

}  // namespace truewheel
