#include <utility>

#include "cli/commands/index/subcommands.h"
#include "cli/options/editing.h"
#include "cli/options/network.h"
#include "cli/options/stores.h"
#include "remote/hotfix/hotfix.h"
#include "remote/index/listing.h"

namespace truewheel {
namespace {

namespace hotfix_flag {
constexpr OptionalValue keep_in{"-w,--wheel-dir", "DIR",
                                "Work in this folder, and keep the edited wheels there. Otherwise `TMPDIR` needs room "
                                "for two copies of one wheel."};
}  // namespace hotfix_flag

void require_usable_hotfix(EditOptions edit) {
  const std::optional<std::string> build_tag = std::exchange(edit.build_tag, std::nullopt);
  if (edit.empty())
    refuse(
        "say what to edit: `--library`, `--set-requirement`, `--add-requirement`, `--local-version`, `--plat` or "
        "`--patch`");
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
             .keep_in = arguments[hotfix_flag::keep_in]};
  read_injection_options(arguments, job.edit);
  read_change_options(arguments, job.edit);
  read_audit_options(arguments, job.edit);
  require_usable_hotfix(job.edit);
  job.edit.tags_only_changed_wheels = true;
  PackageIndex index = index_from(arguments);
  FileFilter filter = filter_from(arguments);
  filter.sources = false;
  return run_hotfix(job, index, find_asked(index, arguments[network_flag::requirements], filter));
}

}  // namespace

Command index_hotfix_command() {
  return {.name = "hotfix",
          .summary = "Download published wheels, edit them and publish them again.",
          .description = R"(
            Each matching wheel in turn is downloaded from the index, changed as by `truewheel inject` and `truewheel
            edit`, checked, and uploaded to the stores. A wheel that fails does not stop the rest. Run the same
            command again to finish.

            `--overwrite` replaces the originals, which breaks lock files that pin their hashes. `--build-tag` leaves
            them, and publishes the fix under a name that installers prefer; it cannot be combined with `--plat` or
            `--local-version`. Give `--pages` or run `truewheel index pages` afterwards, so that the index lists the
            new files.)",
          .options = concat({{network_flag::requirements, hotfix_flag::keep_in},
                             index_options(),
                             injection_options(),
                             change_options(),
                             audit_options(),
                             publish_options(),
                             network_options()}),
          .variables = store_variables(),
          .examples = {{"Publish a corrected requirement beside the originals.",
                        "truewheel index hotfix -i https://example.org/whl torch==2.14.0 --set-requirement "
                        "triton==3.6.0 --store https://example.org/bucket/whl --build-tag 1 --pages"},
                       {"Add a library, replace the originals, and keep copies of them.",
                        "truewheel index hotfix -i https://example.org/whl torch==2.14.0 --library libnuma.so.1 --dest "
                        "torch/lib --store https://example.org/bucket/whl --overwrite --backup originals --pages"}},
          .run = run_index_hotfix};
}

}  // namespace truewheel
