#include <algorithm>

#include "base/log/log.h"
#include "remote/rpm/closure.h"
#include "bundler/machine/package_names.h"
#include "base/json/json.h"
#include "base/text/text.h"
#include "cli/commands/commands.h"
#include "remote/sysroot/sysroot.h"

namespace truewheel {
namespace {

ExitStatus answer_from_memory(const std::vector<std::string>& sonames) {
  Problems problems;
  for (const std::string& soname : sonames) {
    if (const auto hint = well_known_package_hint(soname)) {
      print_data(printable(fmt::format("{}: {}\n", soname, *hint)));
    } else {
      problems.add("`{}` is not a well-known library; name a repository to search with `--repo`", soname);
    }
  }
  problems.raise_if_any();
  return ExitStatus::done;
}

Json describe(const Provider& provider) {
  return {{"provides", provider.capability},
          {"name", provider.package->name},
          {"version", provider.package->version.text()},
          {"architecture", provider.package->architecture},
          {"repository", provider.package->repository + 1},
          {"location", provider.package->file.location}};
}

ExitStatus run_provides(const Arguments& arguments) {
  std::vector<std::string> patterns;
  for (const std::string& name : arguments.values("NAME")) add_unique(patterns, std::string(trim(name)));
  if (!arguments.has("--repo")) {
    if (arguments.has("--json")) refuse("`--json` needs `--repo`");
    return answer_from_memory(patterns);
  }
  const Architecture& architecture = chosen_architecture(arguments);
  Repositories repositories(arguments.values("--repo"), architecture);
  if (std::ranges::any_of(patterns, [](const std::string& pattern) { return has_text(pattern, "/"); })) {
    repositories.add_paths([&patterns](const std::string& path) { return any_glob_matches(patterns, path); });
  }

  Problems problems;
  Json rows = Json::array();
  std::string lines;
  for (const std::string& pattern : patterns) {
    const std::vector<Provider> providers = find_providers(repositories.packages(), pattern, architecture);
    if (providers.empty()) problems.add("no package for {} provides `{}`", architecture.name, pattern);
    for (const Provider& provider : providers) {
      rows.push_back(describe(provider));
      lines += fmt::format("{}\t{}\n", provider.capability, provider.package->label());
    }
  }
  print_data(arguments.has("--json") ? json_text(rows) : printable(lines));
  problems.raise_if_any();
  return ExitStatus::done;
}

}  // namespace

Command provides_command() {
  return {.name = "provides",
          .summary = "Name the package that has a library or file.",
          .examples = {"truewheel provides libnuma.so.1", "truewheel provides --repo $ROCM 'librocblas.so.*'",
                       "truewheel provides --repo $ROCM '*/hip_runtime.h'"},
          .options = {{.names = "NAME",
                       .help = "A soname, a path or another RPM capability, or a glob",
                       .repeatable = true,
                       .required = true},
                      {.names = "--repo",
                       .value = "DIR_OR_URL",
                       .help = "An RPM repository; without one, only well-known libraries are named",
                       .repeatable = true},
                      architecture_option(),
                      {.names = "--json", .help = "Print JSON"}},
          .run = run_provides};
}

}  // namespace truewheel
