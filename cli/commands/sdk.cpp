#include "base/log/log.h"
#include "base/text/text.h"
#include "cli/commands/commands.h"
#include "cli/commands/sdk_text.h"
#include "sdk/cuda/cuda.h"
#include "sdk/declared/locate.h"
#include "sdk/install/python_sites.h"
#include "sdk/install/sdk_report.h"
#include "sdk/rocm/rocm.h"

namespace truewheel {
namespace {

namespace sdk_flag {
constexpr OptionalValue root{"--root", "DIR", "Use this native install and no other."};
constexpr OptionalValue python{"--python", "EXE", "The interpreter whose wheels to use; `python3` by default."};
constexpr ValueList sites{"--site-packages", "DIR", "Look for wheels here, and run no interpreter."};
constexpr Switch cflags{"--cflags", "Print compiler flags."};
constexpr Switch ldflags{"--ldflags", "Print linker flags."};
constexpr Switch json{"--json", "Print all that was found as JSON."};
constexpr OptionalValue driver{"--driver",
                               "PATH",
                               "libcuda.so.1 or its folder, or `stub` to link without the machine's.",
                               {.variable = "TRUEWHEEL_CUDA_DRIVER"}};
constexpr OptionalValue arch{"--arch", "ARCH", "The architecture to build for; this machine's by default."};
constexpr OptionalValue libc{
    "--libc", "LIBC", "The C library to build for; glibc by default.", {.choices = "glibc musl"}};
constexpr OptionalValue sysroot{"--sysroot", "DIR", "The root of the target's file system, for a cross build."};
constexpr RequiredValue library{"NAME", "", "A soname or a path."};
constexpr ValueList search{"--search", "DIR", "A folder to try first."};
constexpr RequiredValue file{"PATH", "", "A file or a folder."};
}  // namespace sdk_flag

/// The options that differ between CUDA and ROCm.
struct GpuSdkFlags {
  std::string_view usual_component;
  ValueList components;
  OptionalValue from_wheels;
  OptionalValue version;
  OptionalValue home;
};

constexpr std::string_view from_wheels_help =
    "`auto` takes a native install when there is one, and pip wheels otherwise.";
constexpr std::string_view version_help = "That major, and at least that minor.";

constexpr GpuSdkFlags cuda_flags{
    .usual_component = "cudart",
    .components = {"--components", "A,B", "What the build uses; `cudart` by default."},
    .from_wheels = {"--from-wheels",
                    "WHEN",
                    from_wheels_help,
                    {.variable = "TRUEWHEEL_CUDA_FROM_WHEELS", .choices = "auto on off"}},
    .version = {"--cuda-version", "MAJOR[.MINOR]", version_help, {.variable = "TRUEWHEEL_CUDA_VERSION"}},
    .home = {"--home", "DIR", "Lay out a tree of links that serves as CUDA_HOME."}};

constexpr GpuSdkFlags rocm_flags{
    .usual_component = "hip",
    .components = {"--components", "A,B", "What the build uses; `hip` by default."},
    .from_wheels = {"--from-wheels",
                    "WHEN",
                    from_wheels_help,
                    {.variable = "TRUEWHEEL_ROCM_FROM_WHEELS", .choices = "auto on off"}},
    .version = {"--rocm-version", "MAJOR[.MINOR]", version_help, {.variable = "TRUEWHEEL_ROCM_VERSION"}},
    .home = {"--home", "DIR", "Lay out a tree of links that serves as ROCM_HOME."}};

std::vector<Option> build_target_options() {
  return {sdk_flag::arch, sdk_flag::libc, sdk_flag::sysroot};
}

std::vector<Option> gpu_sdk_options(const GpuSdkFlags& flags) {
  using namespace sdk_flag;
  return concat(
      {{flags.components, flags.from_wheels, flags.version, root, python, sites, cflags, ldflags, json, flags.home},
       build_target_options()});
}

/// The libraries of the machine that a build is for.
SystemLibraries build_target(const Arguments& arguments) {
  return {chosen_architecture(arguments[sdk_flag::arch]),
          arguments[sdk_flag::libc] == "musl" ? Libc::musl : Libc::glibc,
          {.sysroot = arguments[sdk_flag::sysroot].value_or("")}};
}

SdkRequest read_sdk_request(const Arguments& arguments, const GpuSdkFlags& flags) {
  using namespace sdk_flag;
  if (arguments[python] && !arguments[sites].empty()) refuse("give `--python` or `--site-packages`, not both");
  if (arguments[json] && (arguments[cflags] || arguments[ldflags]))
    refuse("`--json` cannot be combined with `--cflags` or `--ldflags`");
  const std::vector<std::string>& components = arguments[flags.components];
  SdkRequest request{
      .components = split_list(components.empty() ? std::string(flags.usual_component) : join(components, ","), ",; "),
      .sites = [&arguments] { return sites_to_search(arguments[sites], arguments[python]); },
      .root = arguments[root],
      .version = arguments[flags.version]};
  if (arguments[flags.from_wheels] == "on") request.from_wheels = FromWheels::on;
  if (arguments[flags.from_wheels] == "off") request.from_wheels = FromWheels::off;
  if (request.root && request.from_wheels == FromWheels::on) {
    refuse("`--root` names a native install, so it cannot be combined with `--from-wheels on`");
  }
  return request;
}

void print_sdk(const Sdk& sdk, const Arguments& arguments, const GpuSdkFlags& flags) {
  const std::string home = arguments[flags.home] ? write_home(sdk, *arguments[flags.home]) : "";
  std::vector<std::string> words;
  if (arguments[sdk_flag::cflags]) words.push_back(sdk_compile_flags(sdk));
  if (arguments[sdk_flag::ldflags]) words.push_back(sdk_link_flags(sdk, home));
  if (arguments[sdk_flag::json]) {
    print_data(sdk_json(sdk, home));
  } else {
    print_data(words.empty() ? sdk_summary(sdk, home) : join(words, " ") + "\n");
  }
}

ExitStatus run_sdk_cuda(const Arguments& arguments) {
  SystemLibraries system = build_target(arguments);
  const SdkRequest request = read_sdk_request(arguments, cuda_flags);
  print_sdk(find_cuda(request, arguments[sdk_flag::driver], system, system.architecture()), arguments, cuda_flags);
  return ExitStatus::done;
}

ExitStatus run_sdk_rocm(const Arguments& arguments) {
  SystemLibraries system = build_target(arguments);
  print_sdk(find_rocm(read_sdk_request(arguments, rocm_flags), system, system.architecture()), arguments, rocm_flags);
  return ExitStatus::done;
}

ExitStatus run_sdk_library(const Arguments& arguments) {
  SystemLibraries system = build_target(arguments);
  print_data(locate_library(arguments[sdk_flag::library], arguments[sdk_flag::search], system));
  return ExitStatus::done;
}

ExitStatus run_sdk_file(const Arguments& arguments) {
  print_data(locate_file(arguments[sdk_flag::file], build_target(arguments)));
  return ExitStatus::done;
}

Command sdk_cuda_command() {
  return {.name = "cuda",
          .summary = "Find CUDA in a toolkit or in pip wheels.",
          .examples = {"truewheel sdk cuda --components cudart,cublas --cflags --ldflags",
                       "truewheel sdk cuda --from-wheels on --home build/cuda"},
          .options = concat({gpu_sdk_options(cuda_flags), {sdk_flag::driver}}),
          .run = run_sdk_cuda};
}

Command sdk_rocm_command() {
  return {.name = "rocm",
          .summary = "Find ROCm in a native install or in pip wheels.",
          .examples = {"truewheel sdk rocm --components hip,rocblas --cflags --ldflags", "truewheel sdk rocm --json"},
          .options = gpu_sdk_options(rocm_flags),
          .run = run_sdk_rocm};
}

Command sdk_library_command() {
  return {.name = "library",
          .summary = "Locate a shared library as a repair would, and print it as JSON.",
          .examples = {"truewheel sdk library libnuma.so.1"},
          .options = concat({{sdk_flag::library, sdk_flag::search}, build_target_options()}),
          .run = run_sdk_library};
}

Command sdk_file_command() {
  return {.name = "file",
          .summary = "Locate a file or folder, check its architecture, and print it as JSON.",
          .examples = {"truewheel sdk file /usr/local/cuda/bin/ptxas --arch aarch64 --sysroot /opt/arm"},
          .options = concat({{sdk_flag::file}, build_target_options()}),
          .run = run_sdk_file};
}

}  // namespace

Command sdk_command() {
  std::vector<Command> subcommands{sdk_cuda_command(), sdk_rocm_command(), sdk_library_command(), sdk_file_command()};
  for (Command& command : sdk_text_commands()) subcommands.push_back(std::move(command));
  return {
      .name = "sdk", .summary = "Find CUDA, ROCm and declared dependencies for a build.", .subcommands = subcommands};
}

}  // namespace truewheel
