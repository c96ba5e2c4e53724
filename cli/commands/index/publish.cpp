#include "remote/publish/publish.h"
#include "cli/commands/index/subcommands.h"
#include "cli/options/editing.h"
#include "cli/options/network.h"
#include "cli/options/shared.h"
#include "cli/options/stores.h"
#include "remote/index/links.h"

namespace truewheel {
namespace {

namespace publish_flag {
constexpr ValueList wheels{"WHEEL", "", "The wheels to publish.", {.required = true}};
constexpr Switch check{"--check", "Upload nothing, and exit with status 1, if any wheel has an error."};
}  // namespace publish_flag

/// They came to `publish` after its release.
std::vector<Option> publish_check_options() {
  std::vector<Option> options =
      concat({{publish_flag::check, shared_flag::ignore}, audit_options(), requirement_options()});
  for (Option& option : options) option = added_later(option);
  return under_heading(checking_heading, options);
}

PublishCheck publish_check_from(const Arguments& arguments) {
  return {.audit = {.manifest = manifest_sources(arguments),
                    .installed = installed_in_site_packages(arguments),
                    .check_isa = !arguments[shared_flag::any_isa]},
          .ignored = parse_ignored_codes(arguments[shared_flag::ignore]),
          .is_fatal = arguments[publish_flag::check]};
}

ExitStatus run_index_publish(const Arguments& arguments) {
  for (const std::string& path : arguments[publish_flag::wheels]) refuse_address(path, "a wheel");
  publish_wheels(arguments[publish_flag::wheels], stores_from(arguments), publish_options_from(arguments),
                 publish_check_from(arguments));
  return ExitStatus::done;
}

}  // namespace

Command index_publish_command() {
  return {.name = "publish",
          .summary = "Upload wheels to S3-compatible stores.",
          .description = R"(
            Each wheel goes to each store with its SHA-256, followed by its `.metadata` file (PEP 658). A file that is
            there already is skipped. If any has the same name and other contents, nothing is sent without
            `--overwrite`.

            First each wheel is checked as by `truewheel check`. Its errors are printed, and stop the upload only with
            `--check`.)",
          .options = concat({{publish_flag::wheels}, publish_options(), publish_check_options(), network_options()}),
          .variables = store_variables(),
          .examples =
              {{"Upload wheels that anyone may read.",
                "truewheel index publish --store https://example.org/bucket/whl --acl public-read wheelhouse/*.whl"},
               {"Upload them only if they pass, and update the index's pages.",
                "truewheel index publish --store https://example.org/bucket/whl --check --pages wheelhouse/*.whl"}},
          .run = run_index_publish};
}

}  // namespace truewheel
