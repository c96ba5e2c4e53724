#include "base/log/log.h"
#include "base/system/replace_process.h"
#include "base/text/text.h"
#include "cli/commands/sdk/subcommands.h"
#include "cli/options/build_target.h"
#include "cli/options/shared.h"
#include "sdk/cuda/cuda.h"
#include "sdk/cuda/cuda_build.h"
#include "sdk/install/python_sites.h"
#include "sdk/install/sdk_report.h"
#include "sdk/rocm/rocm.h"

namespace truewheel {
namespace {

namespace sdk_flag {
constexpr OptionalValue root{"--root", "DIR", "Use the install in this folder, and no other."};
constexpr OptionalValue python{
    "--python", "EXE", "Look for wheels on this interpreter's `sys.path`.", {.by_default = "python3"}};
constexpr ValueList sites{
    "--site-packages", "DIR",
    "Look for wheels in this folder, and start no interpreter. This cannot be combined with `--python`."};
constexpr Switch cflags{"--cflags", "Print the compiler's flags, escaped for a shell."};
constexpr Switch ldflags{
    "--ldflags",
    "Print the linker's flags, escaped for a shell. They hold an absolute search path, which a repair replaces."};
constexpr Switch json = reworded(shared_flag::json,
                                 "Print all that was found as JSON. The fields are `layout`, `version`, `root`, "
                                 "`site_packages`, `home`, `include_dirs`, `definitions`, `gpu_targets`, `components`, "
                                 "a manifest's `siblings` and `exclude`, and for CUDA `torch`.");
constexpr OptionalValue driver{"--driver",
                               "PATH",
                               "Link to this `libcuda.so.1`, or to the one in this folder. With `stub`, link to a "
                               "stand-in and ignore this machine's driver.",
                               {.variable = "TRUEWHEEL_CUDA_DRIVER"}};
constexpr Switch prepare{"--prepare",
                         "Choose CUDA and lay out its folder as for a command, but run none. `--json` then has "
                         "`environment`, with the variables to `set` and the folders to `prepend` and `append`.",
                         {.yields_abbreviations = true}};
constexpr TrailingCommand command{
    "A build to run with the chosen CUDA, which it finds through `CUDA_HOME`, `PATH` and the like. Its output and exit "
    "status are its own. If it is a Python, pip or pytest, its interpreter is the default for `--python`."};
}  // namespace sdk_flag

/// The options that differ between CUDA and ROCm.
struct GpuSdkFlags {
  ValueList components;
  DefaultedValue from_wheels;
  OptionalValue version;
  OptionalValue home;
};

constexpr std::string_view from_wheels_help =
    "Choose whether to use pip's wheels. `on` takes only wheels, and `off` never does. `auto` takes an install on this "
    "machine if one suits, and wheels otherwise.";

constexpr GpuSdkFlags cuda_flags{
    .components = {"--components",
                   "NAME[,NAME...]",
                   "Find these parts of CUDA, and what they need. Names such as `nvcc`, `nvrtc`, `cublas`, `cudnn` and "
                   "`nccl` match in any letter case.",
                   {.by_default = "cudart"}},
    .from_wheels = {"--from-wheels",
                    "WHEN",
                    "auto",
                    from_wheels_help,
                    {.variable = "TRUEWHEEL_CUDA_FROM_WHEELS", .choices = "auto on off"}},
    .version = {"--cuda-version",
                "MAJOR[.MINOR]",
                "Demand this major version, and at least this minor one, such as `12` or `12.8`.",
                {.by_default = "the major version of the installed torch", .variable = "TRUEWHEEL_CUDA_VERSION"}},
    .home = {"--home", "DIR",
             "Fill this folder with links, so that it can serve as `CUDA_HOME`. It must be new, empty, or made by this "
             "option."}};

constexpr GpuSdkFlags rocm_flags{
    .components = {"--components",
                   "NAME[,NAME...]",
                   "Find these parts of ROCm, and what they need. Names such as `hipcc`, `hiprtc`, `rocblas`, `miopen` "
                   "and `rccl` match in any letter case.",
                   {.by_default = "hip"}},
    .from_wheels = {"--from-wheels",
                    "WHEN",
                    "auto",
                    from_wheels_help,
                    {.variable = "TRUEWHEEL_ROCM_FROM_WHEELS", .choices = "auto on off"}},
    .version = {"--rocm-version",
                "MAJOR[.MINOR]",
                "Demand this major version, and at least this minor one, such as `6` or `6.4`.",
                {.variable = "TRUEWHEEL_ROCM_VERSION"}},
    .home = {"--home", "DIR",
             "Fill this folder with links, so that it can serve as `ROCM_HOME`. It must be new, empty, or made by this "
             "option."}};

std::vector<Option> gpu_sdk_options(const GpuSdkFlags& flags) {
  using namespace sdk_flag;
  return concat({{flags.components, flags.from_wheels, flags.version, root, python, sites},
                 under_heading("Output options", {cflags, ldflags, json, flags.home}),
                 build_target_options()});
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
  refuse_both(arguments, python, sites);
  if (arguments[json] && (arguments[cflags] || arguments[ldflags]))
    refuse("`--json` cannot be combined with `--cflags` or `--ldflags`");
  const std::vector<std::string>& components = arguments[flags.components];
  SdkRequest request{
      .components = split_list(
          components.empty() ? std::string(flags.components.details.by_default) : join(components, ","), ",; "),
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
  const Sdk rocm = find_rocm(read_sdk_request(arguments, rocm_flags), system);
  print_sdk(rocm, write_home_if_asked(rocm, arguments, rocm_flags), arguments);
  return ExitStatus::done;
}

}  // namespace

Command sdk_cuda_command() {
  return {.name = "cuda",
          .summary = "Find CUDA in a toolkit or in pip's wheels, or build with it.",
          .description = R"(
            CUDA is taken from a toolkit on this machine, or else from NVIDIA's wheels in a Python environment, which
            is never written to. If a part is missing from the wheels, the error gives the `pip install` line for it.

            A summary of what was found is printed, unless an option asks for flags or JSON, or a command follows
            `--`.)",
          .options = concat({gpu_sdk_options(cuda_flags),
                             {sdk_flag::driver},
                             under_heading("Output options", {sdk_flag::prepare}),
                             {sdk_flag::command}}),
          .variables = {{"CUDAToolkit_ROOT, CUDA_HOME, CUDA_PATH",
                         "Toolkits to try, in that order. Next come the `nvcc` on `PATH`, `/usr/local/cuda`, "
                         "`/usr/local/cuda-*` and `/opt/cuda`."},
                        {"NCCL_ROOT, NCCL_HOME, NCCL_PATH",
                         "Where NCCL is, if it is not in the toolkit. cuDNN and the other separate products have the "
                         "like, such as `CUDNN_PATH`."},
                        {"TRUEWHEEL_CACHE_DIR, XDG_CACHE_HOME",
                         "Where the `CUDA_HOME` for a command or `--prepare` is kept, without `--home`: in the first, "
                         "or else in `truewheel` under the second or under `~/.cache`."}},
          .examples = {{"Print the flags for a program that uses cuBLAS.",
                        "truewheel sdk cuda --components cudart,cublas --cflags --ldflags"},
                       {"Make a CUDA_HOME from the installed wheels.",
                        "truewheel sdk cuda --from-wheels on --home build/cuda"},
                       {"Build a wheel that has .cu sources.",
                        "truewheel sdk cuda --components nvcc -- pip wheel --no-build-isolation --no-deps ."}},
          .run = run_sdk_cuda};
}

Command sdk_rocm_command() {
  return {.name = "rocm",
          .summary = "Find ROCm in an install on this machine or in pip's wheels.",
          .description = R"(
            ROCm is taken from an install on this machine, or else from AMD's wheels in a Python environment, which is
            never written to. A summary of what was found is printed, unless an option asks for flags or JSON.)",
          .options = gpu_sdk_options(rocm_flags),
          .variables = {{"ROCM_HOME, ROCM_PATH",
                         "Installs to try, in that order. Next come the `hipcc` on `PATH`, `/opt/rocm`, "
                         "`/opt/rocm/core-*`, `/opt/rocm-*` and `/usr`."}},
          .examples = {{"Print the flags for a program that uses rocBLAS.",
                        "truewheel sdk rocm --components hip,rocblas --cflags --ldflags"},
                       {"Describe the install for a script.", "truewheel sdk rocm --json"}},
          .run = run_sdk_rocm};
}

}  // namespace truewheel
