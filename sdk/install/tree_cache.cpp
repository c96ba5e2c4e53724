#include "sdk/install/tree_cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "base/bytes/digest.h"
#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/system/scratch.h"
#include "base/text/posix_path.h"

namespace truewheel {
namespace {

std::string tree_hash(const LinkTree& tree) {
  Hasher hasher;
  for (const auto* entries : {&tree.links, &tree.files}) {
    for (const auto& [name, content] : *entries)
      hasher.update(fmt::format("{} {} {}\n{}", name.size(), content.size(), name, content));
  }
  return to_hex(hasher.finish()).substr(0, 16);
}

std::string lay_out_in(const std::string& cache, const LinkTree& tree, const std::string& name) {
  std::string path = normal_path(absolute_path(join_path(cache, name)));
  if (!is_link_tree(path)) {
    // It appears whole, which needs no lock: a home on NFS may have none. The loser of a race drops its copy.
    make_folders(cache);
    const ScratchFolder scratch(cache);
    const std::string made = join_path(scratch.path(), name);
    write_link_tree(tree, made);
    if (std::rename(made.c_str(), path.c_str()) == 0) return path;
    // What a cleaner of old files has left of a tree is replaced.
    if (!is_link_tree(path)) {
      std::rename(path.c_str(), join_path(scratch.path(), "remains").c_str());
      std::rename(made.c_str(), path.c_str());
    }
  }
  write_link_tree(tree, path);
  return path;
}

std::string usual_cache() {
  const std::optional<std::string> caches = environment_variable("XDG_CACHE_HOME");
  if (caches && caches->starts_with('/')) return join_path(*caches, "truewheel");
  if (const auto home = environment_variable("HOME")) return join_path(*home, ".cache/truewheel");
  fail("HOME is not set");
}

/// The tree holds the compiler, so a folder that another user could write to will not do.
std::string temporary_cache() {
  std::string path = join_path(environment_variable("TMPDIR").value_or("/tmp"), fmt::format("truewheel-{}", geteuid()));
  mkdir(path.c_str(), 0700);
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) fail_errno(fmt::format("cannot make `{}`", path));
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    fail("`{}` is not a folder of this user's alone", path);
  }
  return path;
}

}  // namespace

std::string cache_link_tree(const LinkTree& tree, const std::string& label) {
  const std::string name = label + "-" + tree_hash(tree);
  if (const auto chosen = environment_variable("TRUEWHEEL_CACHE_DIR")) {
    return with_context("TRUEWHEEL_CACHE_DIR", [&] { return lay_out_in(*chosen, tree, name); });
  }
  try {
    return lay_out_in(usual_cache(), tree, name);
  } catch (const Error& error) {
    // A container often runs as a user who has no home.
    log_debug("{}", error.what());
    return with_context(fmt::format("{}, and TRUEWHEEL_CACHE_DIR names no other cache", error.what()),
                        [&] { return lay_out_in(temporary_cache(), tree, name); });
  }
}

}  // namespace truewheel
