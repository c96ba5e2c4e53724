#include "base/log/log.h"
#include "base/system/replace_process.h"
#include "base/text/text.h"
#include "cli/commands/commands.h"
#include "cli/commands/sdk_text.h"
#include "sdk/cuda/cuda.h"
#include "sdk/cuda/cuda_build.h"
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
constexpr Switch prepare{"--prepare",
                         "Set up as for a JIT build; `--json` then has the variables to change.",
                         {.yields_abbreviations = true}};
constexpr TrailingCommand command{"After `--`: run this build with CUDA_HOME and PATH set."};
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

/// Python is asked once, however often the folders are wanted.
std::function<std::vector<std::string>()> site_finder(const Arguments& arguments) {
  std::optional<std::string> python = arguments[sdk_flag::python];
  if (!python && arguments.takes(sdk_flag::command) && !arguments[sdk_flag::command].empty()) {
    python = python_behind(arguments[sdk_flag::command].front());
  }
  return [&arguments, python, sites = std::vector<std::string>()]() mutable {
    if (sites.empty()) sites = sites_to_search(arguments[sdk_flag::sites], python);
    return sites;
  };
}

SdkRequest read_sdk_request(const Arguments& arguments, const GpuSdkFlags& flags) {
  using namespace sdk_flag;
  if (arguments[python] && !arguments[sites].empty()) refuse("give `--python` or `--site-packages`, not both");
  if (arguments[json] && (arguments[cflags] || arguments[ldflags]))
    refuse("`--json` cannot be combined with `--cflags` or `--ldflags`");
  const std::vector<std::string>& components = arguments[flags.components];
  SdkRequest request{
      .components = split_list(components.empty() ? std::string(flags.usual_component) : join(components, ","), ",; "),
      .sites = site_finder(arguments),
      .names_sites = arguments[python] || !arguments[sites].empty(),
      .root = arguments[root],
      .version = arguments[flags.version]};
  if (arguments[flags.from_wheels] == "on") request.from_wheels = FromWheels::on;
  if (arguments[flags.from_wheels] == "off") request.from_wheels = FromWheels::off;
  if (request.root && request.from_wheels == FromWheels::on) {
    refuse("`--root` names a native install, so it cannot be combined with `--from-wheels on`");
  }
  return request;
}

std::string write_home_if_asked(const Sdk& sdk, const Arguments& arguments, const GpuSdkFlags& flags) {
  return arguments[flags.home] ? write_home(sdk, *arguments[flags.home]) : "";
}

void print_sdk(const Sdk& sdk, const std::string& home, const Arguments& arguments,
               const std::optional<BuildEnvironment>& environment = std::nullopt) {
  std::vector<std::string> words;
  if (arguments[sdk_flag::cflags]) words.push_back(sdk_compile_flags(sdk));
  if (arguments[sdk_flag::ldflags]) words.push_back(sdk_link_flags(sdk, home));
  if (arguments[sdk_flag::json]) {
    print_data(sdk_json(sdk, home, environment));
  } else {
    print_data(words.empty() ? sdk_summary(sdk, home) : join(words, " ") + "\n");
  }
}

ExitStatus run_sdk_cuda(const Arguments& arguments) {
  SystemLibraries system = build_target(arguments);
  const std::vector<std::string>& command = arguments[sdk_flag::command];
  if (!command.empty() && (arguments[sdk_flag::json] || arguments[sdk_flag::cflags] || arguments[sdk_flag::ldflags])) {
    refuse("a command cannot be combined with `--json`, `--cflags` or `--ldflags`");
  }
  SdkRequest request = read_sdk_request(arguments, cuda_flags);
  request.prepares_build = !command.empty() || arguments[sdk_flag::prepare];
  request.may_want_compiler = request.prepares_build && arguments[cuda_flags.components].empty();
  const Sdk cuda = find_cuda(request, arguments[sdk_flag::driver], system);
  if (!request.prepares_build) {
    print_sdk(cuda, write_home_if_asked(cuda, arguments, cuda_flags), arguments);
    return ExitStatus::done;
  }
  const std::string home = prepare_cuda_home(cuda, arguments[cuda_flags.home]);
  BuildEnvironment environment = cuda_build_environment(cuda, home);
  if (!command.empty()) {
    log_info("Using {}", sdk_heading(cuda));
    warn_about_nvcc(cuda, request.may_want_compiler);
    add_command_variables(environment, cuda, request, arguments[sdk_flag::driver]);
    replace_process(command, changed_variables(environment));
  }
  print_sdk(cuda, home, arguments, environment);
  return ExitStatus::done;
}

ExitStatus run_sdk_rocm(const Arguments& arguments) {
  SystemLibraries system = build_target(arguments);
  const Sdk rocm = find_rocm(read_sdk_request(arguments, rocm_flags), system, system.architecture());
  print_sdk(rocm, write_home_if_asked(rocm, arguments, rocm_flags), arguments);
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
          .summary = "Find CUDA in a toolkit or in pip wheels, or run a build with it.",
          .examples = {"truewheel sdk cuda --components cudart,cublas --cflags --ldflags",
                       "truewheel sdk cuda --from-wheels on --home build/cuda",
                       "truewheel sdk cuda --components nvcc -- pip wheel --no-build-isolation --no-deps ."},
          .options = concat({gpu_sdk_options(cuda_flags), {sdk_flag::driver, sdk_flag::prepare, sdk_flag::command}}),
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
