#include "base/log/log.h"
#include "base/system/scratch.h"
#include "base/json/json.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "cli/commands/commands.h"
#include "cli/commands/index_options.h"
#include "cli/commands/edit_options.h"
#include "remote/http/url.h"
#include "remote/hotfix/hotfix.h"
#include "remote/index/links.h"

namespace truewheel {
namespace {

Option requirement_option() {
  return {.names = "REQUIREMENT",
          .help = "A project, with any versions: torch, 'torch==2.14.0', 'torch>=2.13'",
          .repeatable = true,
          .required = true};
}

std::vector<ListedFile> find_asked(PackageIndex& index, const Arguments& arguments, bool sources) {
  std::vector<Requirement> requirements;
  for (const std::string& text : arguments.values("REQUIREMENT")) {
    requirements.push_back(parse_index_requirement(text));
    if (!requirements.back().extras.empty()) refuse("`{}`: only `index links` follows extras", text);
  }
  FileFilter filter = filter_from(arguments);
  // Whoever asks for a tag wants wheels.
  filter.sources = sources && filter.python_tags.empty() && filter.platforms.empty();
  return index.find_all(requirements, filter);
}

Json json_of(const ListedFile& file) {
  Json entry{{"filename", file.name}, {"url", url_without_login(file.url)}, {"hashes", Json::object()}};
  if (!file.hash.empty()) entry["hashes"][file.hash.algorithm] = file.hash.hex;
  if (!file.requires_python.empty()) entry["requires-python"] = file.requires_python;
  entry["yanked"] = file.yanked && !file.yanked->empty() ? Json(*file.yanked) : Json(file.yanked.has_value());
  return entry;
}

ExitStatus list_files(const Arguments& arguments) {
  PackageIndex index = index_from(arguments);
  Json entries = Json::array();
  std::string lines;
  for (const ListedFile& file : find_asked(index, arguments, true)) {
    entries.push_back(json_of(file));
    lines += fmt::format("{}\t{}{}\n", printable(file.name), file.link(), file.yanked ? "\tyanked" : "");
  }
  print_data(arguments.has("--json") ? json_text(entries) : lines);
  return ExitStatus::done;
}

/// Each file is kept as soon as it is checked, so that a rerun after a failure starts where this one stopped.
ExitStatus fetch_files(const Arguments& arguments) {
  PackageIndex index = index_from(arguments);
  const std::vector<ListedFile> files = find_asked(index, arguments, true);
  const std::string folder = *arguments.value("--wheel-dir");
  make_folders(folder);
  for (const ListedFile& file : files) {
    const std::string path = join_path(folder, file.name);
    if (is_file(path) && has_listed_hash(File::open(path), file.hash)) {
      log_info("`{}` is already here", file.name);
    } else {
      PendingFile pending(path);
      index.fetch(file, pending.path());
      if (is_file(path) && !arguments.has("--overwrite") && !same_bytes(File::open(path), File::open(pending.path()))) {
        fail("`{}` exists, and is not the file that the index has; `--overwrite` replaces it", path);
      }
      pending.commit();
    }
    print_data(path + "\n");
  }
  return ExitStatus::done;
}

ExitStatus publish(const Arguments& arguments) {
  for (const std::string& path : arguments.values("WHEEL")) refuse_address(path, "a wheel");
  publish_wheels(arguments.values("WHEEL"), stores_from(arguments), publish_options_from(arguments));
  return ExitStatus::done;
}

ExitStatus hotfix(const Arguments& arguments) {
  Hotfix job{.stores = stores_from(arguments),
             .publishing = publish_options_from(arguments),
             .keep_in = arguments.value("--wheel-dir")};
  read_injection_options(arguments, job.mend);
  read_edit_options(arguments, job.mend);
  read_judging_options(arguments, job.mend);
  if (job.mend.empty()) {
    refuse("say what to mend: `--library`, `--set-requirement`, `--local-version`, `--plat` or `--patch`");
  }
  PackageIndex index = index_from(arguments);
  return run_hotfix(job, index, find_asked(index, arguments, false));
}

Command list_command() {
  return {.name = "list",
          .summary = "List the files that an index has for a project.",
          .examples = {"truewheel index list -i https://example.org/whl 'torch==2.14.0' --only-python cp312"},
          .options = all_of({{requirement_option(), {"--json", "", "Print JSON"}}, index_options(), network_options()}),
          .run = list_files};
}

Command fetch_command() {
  const std::vector<Option> own{
      requirement_option(),
      {.names = "-w,--wheel-dir", .value = "DIR", .help = "Where to put the files", .required = true},
      {"--overwrite", "", "Replace a different file of the same name"}};
  return {.name = "fetch",
          .summary = "Download files from an index, and check their hashes.",
          .examples = {"truewheel index fetch -i https://example.org/whl 'torch==2.14.0' -w published"},
          .options = all_of({own, index_options(), network_options()}),
          .run = fetch_files};
}

Command publish_command() {
  const Option wheels{.names = "WHEEL", .help = "The wheels to publish", .repeatable = true, .required = true};
  return {.name = "publish",
          .summary = "Upload wheels and their metadata to S3-compatible stores.",
          .examples =
              {"truewheel index publish --store https://s3.example.org/bucket/whl --acl public-read wheelhouse/*.whl"},
          .options = all_of({{wheels}, store_options(), network_options()}),
          .run = publish};
}

Command hotfix_command() {
  const std::vector<Option> own{requirement_option(), {"-w,--wheel-dir", "DIR", "Keep the mended wheels here"}};
  return {.name = "hotfix",
          .summary = "Fetch published wheels, mend them and publish them again, one at a time.",
          .examples = {"truewheel index hotfix -i https://example.org/whl 'torch==2.14.0' --set-requirement "
                       "triton==3.6.0 --store https://s3.example.org/bucket/whl --acl public-read --overwrite"},
          .options = all_of({own, index_options(), injection_options(), edit_options(), judging_options(),
                             store_options(), network_options()}),
          .run = hotfix};
}

}  // namespace

Command index_command() {
  return {.name = "index",
          .summary = "Work with published wheels, in package indexes and S3-compatible stores.",
          .subcommands = {list_command(), index_links_command(), fetch_command(), publish_command(), hotfix_command()}};
}

}  // namespace truewheel
