#include "bundler/plan/machine_check.h"

#include "base/log/log.h"
#include "bundler/manifest/manifest_reader.h"
#include "bundler/plan/declared.h"
#include "bundler/plan/unmet_needs.h"
#include "bundler/resolve/resolver.h"

namespace truewheel {

std::vector<std::string> libraries_of_profile(const std::string& profile, const Architecture& architecture,
                                              const SystemOptions& options) {
  const Target target{&architecture};
  const WheelContents empty_wheel;
  const Manifest manifest =
      load_manifest({.profile = profile, .sysroot = options.sysroot}, empty_wheel, target, Purpose::repair);
  SystemLibraries system(architecture, target.libc, options);
  Declared declared = find_declared(empty_wheel, target, manifest.lib_dir.value_or("lib"), manifest, system);
  const Resolution resolution = resolve(declared.binaries, {target, &most_lenient_policy(target), manifest, &system});

  report_unmet_needs(resolution, declared.missing_libraries, target, {}, declared.problems, declared.warnings);
  for (const std::string& warning : declared.warnings) log_warning("{}", warning);
  declared.problems.raise_if_any();
  std::vector<std::string> paths;
  std::ranges::transform(resolution.binaries, std::back_inserter(paths), &Binary::source);
  return paths;
}

}  // namespace truewheel
