#include <utility>

#include "base/log/log.h"
#include "base/system/parallel.h"
#include "cli/commands/commands.h"
#include "cli/options/editing.h"
#include "cli/options/network.h"
#include "cli/options/shared.h"
#include "remote/hotfix/hotfix.h"
#include "remote/index/links.h"
#include "remote/index/links_job.h"
#include "remote/index/listing.h"
#include "remote/pages/pages_job.h"
#include "remote/publish/publish.h"

namespace truewheel {
namespace {

namespace index_flag {
constexpr ValueList requirements{
    "REQUIREMENT", "", "A project, with any versions: torch, 'torch==2.14.0', 'torch>=2.13'", {.required = true}};
constexpr RequiredValue fetch_into{"-w,--wheel-dir", "DIR", "Where to put the files"};
constexpr Switch overwrite{"--overwrite", "Replace a different file of the same name"};
constexpr ValueList wheels{"WHEEL", "", "The wheels to publish", {.required = true}};
constexpr OptionalValue keep_in{"-w,--wheel-dir", "DIR", "Keep the edited wheels here"};
constexpr Switch check{"--check", "Upload nothing if `check` finds an error in a wheel"};
constexpr ValueList ignore{"--ignore", "CODE", "Leave out errors with this code"};
}  // namespace index_flag

namespace pages_flag {
constexpr ValueList projects{"PROJECT", "", "Only the pages of these projects, and the list of projects"};
constexpr ValueList yank{"--yank", "FILES",
                         "Mark as yanked: versions such as 'demo==1.0', or names such as 'demo-1.0-*.whl'"};
constexpr OptionalValue reason{"--reason", "TEXT", "Why they are yanked, which installers show"};
constexpr ValueList unyank{"--unyank", "FILES", "Lift the yank of these"};
constexpr Number jobs{"-j,--jobs", "N", "Send this many requests at once (default 16)", 1, 256};
}  // namespace pages_flag

namespace links_flag {
constexpr ValueList requirements{"REQUIREMENT", "", "What to link to; ${ARG} and {gfx} are filled in"};
constexpr ValueList files{"-r,--requirements", "FILE", "A file of requirements"};
constexpr ValueList extras_of{"--extras-of", "WHEEL",
                              "A wheel, or a requirement on the index, whose extras pin what to link to"};
constexpr ValueList extras{"--extra", "NAME", "One of those extras"};
constexpr OptionalValue dockerfile{"--dockerfile", "FILE", "Take ${ARG} values from this file's ARG defaults"};
constexpr ValueList build_arguments{"--build-arg", "NAME=VALUE", "Set or override an ${ARG} value"};
constexpr ValueList gpu_archs{"--gpu-archs", "LIST", "What {gfx} stands for, such as 'gfx90a;gfx942'"};
constexpr Switch html{"--html", "Print a PEP 503 page instead of one address to a line"};
}  // namespace links_flag

ExitStatus run_index_list(const Arguments& arguments) {
  PackageIndex index = index_from(arguments);
  const std::vector<ListedFile> files = find_asked(index, arguments[index_flag::requirements], filter_from(arguments));
  print_data(file_list(files, output_format(arguments, shared_flag::json)));
  return ExitStatus::done;
}

ExitStatus run_index_links(const Arguments& arguments) {
  using namespace links_flag;
  print_data(links_text({.index_url = arguments[network_flag::index_url],
                         .http = http_options_from(arguments),
                         .filter = filter_from(arguments),
                         .requirements = arguments[requirements],
                         .requirement_files = arguments[files],
                         .extras_of = arguments[extras_of],
                         .extras = arguments[extras],
                         .dockerfile = arguments[dockerfile],
                         .build_arguments = arguments[build_arguments],
                         .gpu_archs = arguments[gpu_archs],
                         .as_html = arguments[html]}));
  return ExitStatus::done;
}

ExitStatus run_index_fetch(const Arguments& arguments) {
  PackageIndex index = index_from(arguments);
  const std::vector<ListedFile> files = find_asked(index, arguments[index_flag::requirements], filter_from(arguments));
  fetch_files(index, files, arguments[index_flag::fetch_into], arguments[index_flag::overwrite]);
  return ExitStatus::done;
}

/// They came to `publish` after its release, so none takes an abbreviation from an older flag.
std::vector<Option> publish_check_options() {
  std::vector<Option> options =
      concat({{index_flag::check, index_flag::ignore, shared_flag::with, shared_flag::site_packages}, audit_options()});
  for (Option& option : options) option.details.yields_abbreviations = true;
  return options;
}

PublishCheck publish_check_from(const Arguments& arguments) {
  return {.audit = {.manifest = manifest_sources(arguments),
                    .installed = installed_in_site_packages(arguments),
                    .check_isa = !arguments[shared_flag::any_isa]},
          .ignored = parse_ignored_codes(arguments[index_flag::ignore]),
          .is_fatal = arguments[index_flag::check]};
}

ExitStatus run_index_publish(const Arguments& arguments) {
  for (const std::string& path : arguments[index_flag::wheels]) refuse_address(path, "a wheel");
  publish_wheels(arguments[index_flag::wheels], stores_from(arguments), publish_options_from(arguments),
                 publish_check_from(arguments));
  return ExitStatus::done;
}

ExitStatus run_index_pages(const Arguments& arguments) {
  using namespace pages_flag;
  if (arguments[reason] && arguments[yank].empty()) refuse("`--reason` needs `--yank`");
  PagesJob job{
      .stores = stores_from(arguments), .projects = arguments[projects], .options = page_options_from(arguments)};
  for (const std::string& files : arguments[yank])
    job.yanks.push_back(parse_yank_rule(files, arguments[reason].value_or("")));
  for (const std::string& files : arguments[unyank]) job.yanks.push_back(parse_yank_rule(files, std::nullopt));
  // The work is waiting for replies, so the number of cores is no guide.
  set_job_count(arguments[jobs].value_or(16));
  return write_index_pages(job);
}

void require_usable_hotfix(EditOptions edit) {
  const std::optional<std::string> build_tag = std::exchange(edit.build_tag, std::nullopt);
  if (edit.empty())
    refuse("say what to edit: `--library`, `--set-requirement`, `--local-version`, `--plat` or `--patch`");
  if (!build_tag) return;
  if (build_tag->empty()) refuse("installers do not prefer a wheel without a build tag; give `--build-tag` a number");
  if (edit.local_version || !edit.platforms.empty()) {
    refuse(
        "`--local-version` and `--plat` give a wheel a new name already, and `--build-tag` would not make installers "
        "prefer it: they compare versions and platforms first");
  }
}

ExitStatus run_index_hotfix(const Arguments& arguments) {
  Hotfix job{.stores = stores_from(arguments),
             .publishing = publish_options_from(arguments),
             .keep_in = arguments[index_flag::keep_in]};
  read_injection_options(arguments, job.edit);
  read_change_options(arguments, job.edit);
  read_audit_options(arguments, job.edit);
  require_usable_hotfix(job.edit);
  job.edit.tags_only_changed_wheels = true;
  PackageIndex index = index_from(arguments);
  FileFilter filter = filter_from(arguments);
  filter.sources = false;
  return run_hotfix(job, index, find_asked(index, arguments[index_flag::requirements], filter));
}

Command index_list_command() {
  return {.name = "list",
          .summary = "List the files that an index has for a project.",
          .examples = {"truewheel index list -i https://example.org/whl 'torch==2.14.0' --only-python cp312"},
          .options = concat({{index_flag::requirements, shared_flag::json}, index_options(), network_options()}),
          .run = run_index_list};
}

Command index_links_command() {
  using namespace links_flag;
  return {.name = "links",
          .summary = "Print the addresses that an index should link to instead of hosting.",
          .examples = {"truewheel index links -i https://example.org/whl --dockerfile Dockerfile --gpu-archs "
                       "'${PYTORCH_ROCM_ARCH}' 'rocm-sdk-device-{gfx}==${ROCM_VERSION}'"},
          .options = concat({{requirements, files, extras_of, extras, dockerfile, build_arguments, gpu_archs, html},
                             index_options(),
                             network_options()}),
          .run = run_index_links};
}

Command index_fetch_command() {
  return {.name = "fetch",
          .summary = "Download files from an index, and check their hashes.",
          .examples = {"truewheel index fetch -i https://example.org/whl 'torch==2.14.0' -w published"},
          .options = concat({{index_flag::requirements, index_flag::fetch_into, index_flag::overwrite},
                             index_options(),
                             network_options()}),
          .run = run_index_fetch};
}

Command index_publish_command() {
  return {.name = "publish",
          .summary = "Upload wheels and their metadata to S3-compatible stores.",
          .examples =
              {"truewheel index publish --store https://s3.example.org/bucket/whl --acl public-read wheelhouse/*.whl",
               "truewheel index publish --store https://s3.example.org/bucket/whl --check --pages wheelhouse/*.whl"},
          .options = concat({{index_flag::wheels}, publish_options(), publish_check_options(), network_options()}),
          .run = run_index_publish};
}

Command index_pages_command() {
  using namespace pages_flag;
  return {
      .name = "pages",
      .summary = "Write an index's pages from the files that its store holds.",
      .examples = {"truewheel index pages --store https://s3.example.org/bucket/whl --acl public-read",
                   "truewheel index pages --store https://s3.example.org/bucket/whl --yank 'torch==2.14.0' "
                   "--reason 'It lacks libnuma'"},
      .options = concat({{projects}, store_options(), page_options(), {yank, reason, unyank, jobs}, network_options()}),
      .run = run_index_pages};
}

Command index_hotfix_command() {
  return {.name = "hotfix",
          .summary = "Fetch published wheels, edit them and publish them again, one at a time.",
          .examples = {"truewheel index hotfix -i https://example.org/whl 'torch==2.14.0' --set-requirement "
                       "triton==3.6.0 --store https://s3.example.org/bucket/whl --acl public-read --overwrite",
                       "truewheel index hotfix -i https://example.org/whl 'torch==2.14.0' --set-requirement "
                       "triton==3.6.0 --store https://s3.example.org/bucket/whl --build-tag 1 --pages"},
          .options = concat({{index_flag::requirements, index_flag::keep_in},
                             index_options(),
                             injection_options(),
                             change_options(),
                             audit_options(),
                             publish_options(),
                             network_options()}),
          .run = run_index_hotfix};
}

}  // namespace

Command index_command() {
  return {.name = "index",
          .summary = "Work with published wheels, in package indexes and S3-compatible stores.",
          .subcommands = {index_list_command(), index_links_command(), index_fetch_command(), index_publish_command(),
                          index_pages_command(), index_hotfix_command()}};
}

}  // namespace truewheel
