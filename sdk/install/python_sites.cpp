#include "sdk/install/python_sites.h"

#include <algorithm>

#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/system/process.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/site_packages.h"

namespace truewheel {
namespace {

/// Start-up hooks may print, so the list follows a NUL. An editable torch may be reached by an import hook alone.
constexpr std::string_view print_import_folders = R"(import sys
sys.path = [entry for entry in sys.path if entry]
import importlib.util, os
torch = getattr(importlib.util.find_spec('torch'), 'origin', None)
folders = sys.path + ([os.path.dirname(os.path.dirname(torch))] if torch else [])
os.write(1, b''.join(b'\0' + os.fsencode(folder) for folder in folders) + b'\0'))";

/// All of `sys.path`, since pip's isolated builds and layered environments add folders that `site` does not report.
std::vector<std::string> python_sites(std::optional<std::string> python) {
  if (!python) python = find_program("python3");
  if (!python) fail("`python3` is not on PATH; name an interpreter with `--python`, or folders with `--site-packages`");
  const ProcessResult result = run_process({*python, "-B", "-c", std::string(print_import_folders)});
  if (!result.succeeded()) fail("`{}` {}", *python, result.describe_failure());
  const std::vector<std::string> entries = split(result.output, '\0');
  if (entries.size() < 3) fail("`{}` is not a Python interpreter", *python);
  std::vector<std::string> sites;
  for (size_t i = 1; i + 1 < entries.size(); ++i) {
    // Python passes over a folder that it cannot read.
    if (list_folder(entries[i]).empty() || !is_folder(entries[i] + "/.")) continue;
    if (installed_distributions({entries[i]}).empty() && !is_file(entries[i] + "/torch/version.py")) continue;
    add_unique(sites, normal_path(absolute_path(entries[i])));
  }
  if (sites.empty()) sites.push_back(entries[entries.size() - 2]);
  return sites;
}

}  // namespace

std::vector<std::string> sites_to_search(const std::vector<std::string>& given,
                                         const std::optional<std::string>& python) {
  if (given.empty()) return python_sites(python);
  std::vector<std::string> sites;
  for (const std::string& site : given) {
    list_named_folder(site, ".dist-info");  // A search would take the error for a miss, and go on.
    if (!is_folder(site)) refuse("the site-packages `{}` is not a folder", site);
    add_unique(sites, normal_path(absolute_path(site)));
  }
  return sites;
}

std::optional<std::string> python_behind(const std::string& program) {
  std::optional<std::string> path = has_text(program, "/") ? program : find_program(program);
  if (!path || !is_file(*path)) return std::nullopt;
  const std::string name = base_name(*path);
  const std::string stem = name.substr(0, name.find_first_of("0123456789"));
  if ((stem == "python" || stem == "pypy") && !has_text(name, "-")) return path;
  // Of an environment's other programs, only these build for it. Its `uv` or `cmake` may serve any other.
  std::string beside = join_path(folder_of(*path), "python");
  if ((stem == "pip" || stem == "pyproject-build" || stem == "pytest") && is_file(beside)) return beside;
  return std::nullopt;
}

bool is_isolated_build(const std::vector<std::string>& sites) {
  const std::vector<std::string> patterns{"*/pip-build-env-*/*",
                                          "*/build-env-" + std::string(8, '?') + "/lib*/site-packages",
                                          "*/builds-v[0-9]*/.tmp*/*", "*/pdm-build-env-*/*"};
  return std::ranges::any_of(sites, [&](const std::string& site) { return any_glob_matches(patterns, site); });
}

}  // namespace truewheel
