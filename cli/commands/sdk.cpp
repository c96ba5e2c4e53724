#include "cli/commands/sdk.h"

#include "base/log/log.h"
#include "formats/python/site_packages.h"
#include "sdk/cuda/cuda.h"
#include "sdk/rocm/rocm.h"
#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/system/process.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "cli/commands/commands.h"

namespace truewheel {
namespace {

/// All of `sys.path`, since pip's isolated builds and layered environments add folders that `site` does not report.
std::vector<std::string> python_sites(std::optional<std::string> python) {
  if (!python) python = find_program("python3");
  if (!python) fail("`python3` is not on PATH; name an interpreter with `--python`, or folders with `--site-packages`");
  // Start-up hooks may print, so the list follows a NUL.
  const ProcessResult result =
      run_process({*python, "-B", "-c",
                   "import os, sys; os.write(1, b''.join(b'\\0' + os.fsencode(p) for p in sys.path) + b'\\0')"});
  if (!result.succeeded()) fail("`{}` {}", *python, result.describe_failure());
  const std::vector<std::string> entries = split(result.output, '\0');
  if (entries.size() < 3) fail("`{}` is not a Python interpreter", *python);
  std::vector<std::string> sites;
  for (size_t i = 1; i + 1 < entries.size(); ++i) {
    if (entries[i].empty() || installed_distributions({entries[i]}).empty()) continue;
    add_unique(sites, normal_path(absolute_path(entries[i])));
  }
  if (sites.empty()) sites.push_back(entries[entries.size() - 2]);
  return sites;
}

std::vector<std::string> sites_to_search(const Arguments& arguments) {
  if (!arguments.has("--site-packages")) return python_sites(arguments.value("--python"));
  std::vector<std::string> sites;
  for (const std::string& site : arguments.values("--site-packages")) {
    if (!is_folder(site)) refuse("the site-packages `{}` is not a folder", site);
    add_unique(sites, normal_path(absolute_path(site)));
  }
  return sites;
}

SdkRequest read_request(const Arguments& arguments, const std::string& version_flag,
                        const std::string& usual_component) {
  if (arguments.has("--python") && arguments.has("--site-packages")) {
    refuse("give `--python` or `--site-packages`, not both");
  }
  if (arguments.has("--json") && (arguments.has("--cflags") || arguments.has("--ldflags"))) {
    refuse("`--json` cannot be combined with `--cflags` or `--ldflags`");
  }
  SdkRequest request{
      .components = split_list(
          arguments.has("--components") ? join(arguments.values("--components"), ",") : usual_component, ",; "),
      .sites = [&arguments] { return sites_to_search(arguments); },
      .root = arguments.value("--root"),
      .version = arguments.value(version_flag)};
  const std::string from_wheels = arguments.value("--from-wheels").value_or("auto");
  if (from_wheels != "auto") request.from_wheels = from_wheels == "on" ? FromWheels::on : FromWheels::off;
  if (request.root && request.from_wheels == FromWheels::on) {
    refuse("`--root` names a native install, so it cannot be combined with `--from-wheels on`");
  }
  return request;
}

std::string lay_out_home(const Sdk& sdk, const std::string& given) {
  std::string home = normal_path(absolute_path(given));
  std::string existing = home;
  while (!real_path(existing)) existing = folder_of(existing);
  const std::string resolved = *real_path(existing) + "/";
  for (const std::string& site : sdk.sites) {
    if (resolved.starts_with(real_path(site).value_or(site) + "/")) {
      refuse("`{}` is inside `{}`, which truewheel never writes to; name a folder elsewhere", home, site);
    }
  }
  write_link_tree(sdk.home, home);
  return home;
}

ExitStatus print_sdk(const Sdk& sdk, const Arguments& arguments) {
  const std::string home = arguments.has("--home") ? lay_out_home(sdk, *arguments.value("--home")) : "";
  std::vector<std::string> flags;
  if (arguments.has("--cflags")) flags.push_back(sdk_compile_flags(sdk));
  if (arguments.has("--ldflags")) flags.push_back(sdk_link_flags(sdk, home));
  if (arguments.has("--json")) {
    print_data(sdk_json(sdk, home));
  } else {
    print_data(flags.empty() ? sdk_summary(sdk, home) : join(flags, " ") + "\n");
  }
  return ExitStatus::done;
}

/// `name` is "CUDA" or "ROCM".
std::vector<Option> sdk_options(const std::string& name, const std::string& usual_component) {
  return all_of({
      {
          {.names = "--components",
           .value = "A,B",
           .help = fmt::format("What the build uses; `{}` by default.", usual_component),
           .repeatable = true},
          {.names = "--from-wheels",
           .value = "WHEN",
           .help = "`auto` takes a native install when there is one, and pip wheels otherwise.",
           .variable = fmt::format("TRUEWHEEL_{}_FROM_WHEELS", name),
           .choices = {"auto", "on", "off"}},
          {.names = fmt::format("--{}-version", lowercase(name)),
           .value = "MAJOR[.MINOR]",
           .help = "That major, and at least that minor.",
           .variable = fmt::format("TRUEWHEEL_{}_VERSION", name)},
          {.names = "--root", .value = "DIR", .help = "Use this native install and no other."},
          {.names = "--python", .value = "EXE", .help = "The interpreter whose wheels to use; `python3` by default."},
          {.names = "--site-packages",
           .value = "DIR",
           .help = "Look for wheels here, and run no interpreter.",
           .repeatable = true},
          {.names = "--cflags", .help = "Print compiler flags."},
          {.names = "--ldflags", .help = "Print linker flags."},
          {.names = "--json", .help = "Print all that was found as JSON."},
          {.names = "--home",
           .value = "DIR",
           .help = fmt::format("Lay out a tree of links that serves as {}_HOME.", name)},
      },
      build_target_options(),
  });
}

Command cuda_command() {
  const Option driver = {.names = "--driver",
                         .value = "PATH",
                         .help = "libcuda.so.1 or its folder, or `stub` to link without the machine's.",
                         .variable = "TRUEWHEEL_CUDA_DRIVER"};
  return {.name = "cuda",
          .summary = "Find CUDA in a toolkit or in pip wheels.",
          .examples = {"truewheel sdk cuda --components cudart,cublas --cflags --ldflags",
                       "truewheel sdk cuda --from-wheels on --home build/cuda"},
          .options = all_of({sdk_options("CUDA", "cudart"), {driver}}),
          .run = [](const Arguments& arguments) {
            BuildTarget target = build_target(arguments);
            const SdkRequest request = read_request(arguments, "--cuda-version", "cudart");
            return print_sdk(find_cuda(request, arguments.value("--driver"), target.system, target.architecture),
                             arguments);
          }};
}

Command rocm_command() {
  return {.name = "rocm",
          .summary = "Find ROCm in a native install or in pip wheels.",
          .examples = {"truewheel sdk rocm --components hip,rocblas --cflags --ldflags", "truewheel sdk rocm --json"},
          .options = sdk_options("ROCM", "hip"),
          .run = [](const Arguments& arguments) {
            BuildTarget target = build_target(arguments);
            const SdkRequest request = read_request(arguments, "--rocm-version", "hip");
            return print_sdk(find_rocm(request, target.system, target.architecture), arguments);
          }};
}

}  // namespace

std::vector<Option> build_target_options() {
  return {
      {.names = "--arch", .value = "ARCH", .help = "The architecture to build for; this machine's by default."},
      {.names = "--libc",
       .value = "LIBC",
       .help = "The C library to build for; glibc by default.",
       .choices = {"glibc", "musl"}},
      {.names = "--sysroot", .value = "DIR", .help = "The root of the target's file system, for a cross build."},
  };
}

BuildTarget build_target(const Arguments& arguments) {
  const std::optional<std::string> name = arguments.value("--arch");
  const Architecture* architecture = name ? architecture_named(*name) : &host_architecture();
  if (architecture == nullptr) {
    std::vector<std::string_view> known;
    for (const Architecture& other : architectures()) known.push_back(other.name);
    refuse("unknown architecture `{}`; wheels are built for {}", *name, join(known, ", "));
  }
  const Libc libc = arguments.value("--libc") == "musl" ? Libc::musl : Libc::glibc;
  return {*architecture, SystemLibraries(*architecture, libc, {.sysroot = arguments.value("--sysroot").value_or("")})};
}

Command sdk_command() {
  return {.name = "sdk",
          .summary = "Find CUDA, ROCm and declared dependencies for a build.",
          .subcommands = {cuda_command(), rocm_command(), sdk_library_command(), sdk_file_command(),
                          sdk_order_command(), sdk_placed_command()}};
}

}  // namespace truewheel
