#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/text.h"
#include "cli/commands/index_options.h"
#include "remote/index/dockerfile.h"
#include "remote/index/links.h"
#include "repair/wheel/wheel_metadata.h"

namespace truewheel {
namespace {

constexpr uint64_t max_input_size = 4 << 20;

BuildArguments build_arguments_from(const Arguments& arguments) {
  std::map<std::string, std::string> overrides;
  for (const std::string& text : arguments.values("--build-arg")) {
    const size_t equals = text.find('=');
    refuse_address(text.substr(0, equals), "the name in `--build-arg NAME=VALUE`");
    if (equals == std::string::npos) refuse("`--build-arg` takes `NAME=VALUE`, not `{}`", text);
    overrides[text.substr(0, equals)] = text.substr(equals + 1);
  }
  const std::optional<std::string> path = arguments.value("--dockerfile");
  refuse_address(path.value_or(""), "`--dockerfile`");
  return {path ? read_saved_text(*path, max_input_size) : "", overrides};
}

/// In a login, `$` is a character of the password unless `${` is used. No message may show any part of it.
std::string expand_index_url(const std::string& url, const BuildArguments& build) {
  const size_t at = url.rfind('@');
  if (at == std::string::npos) return build.expand(url);
  std::string login = url.substr(0, at);
  try {
    if (has_text(login, "${")) login = build.expand(login);
  } catch (const Error&) {
    fail("the login in `--index-url` names an argument that has no value; give `--build-arg`, or write `$` as `%24`");
  }
  return login + build.expand(url.substr(at));
}

/// Fills in `${ARG}` and `{gfx}`.
std::vector<std::string> expand_all(const std::vector<std::string>& texts, const BuildArguments& build,
                                    const Arguments& arguments) {
  const std::vector<std::string> archs = split_list(build.expand(join(arguments.values("--gpu-archs"), ";")), ";, \t");
  std::vector<std::string> expanded;
  for (const std::string& text : texts) {
    refuse_address(text, "a requirement or a wheel");
    const std::string filled = build.expand(text);
    refuse_address(filled, "a requirement or a wheel");
    for (std::string& one : for_each_gpu_arch(filled, archs)) expanded.push_back(std::move(one));
  }
  return expanded;
}

std::vector<Requirement> asked_requirements(const Arguments& arguments, const BuildArguments& build) {
  std::vector<std::string> texts = arguments.values("REQUIREMENT");
  for (const std::string& path : arguments.values("--requirements")) {
    refuse_address(path, "`--requirements`");
    const std::string saved = read_saved_text(path, max_input_size);
    const std::vector<std::string> lines = with_context(path, [&] { return requirement_lines(saved); });
    texts.insert(texts.end(), lines.begin(), lines.end());
  }
  std::vector<Requirement> requirements;
  for (const std::string& text : expand_all(texts, build, arguments)) {
    requirements.push_back(parse_index_requirement(text));
  }
  return requirements;
}

std::vector<Requirement> pinned_requirements(const Arguments& arguments, const BuildArguments& build,
                                             PackageIndex& index) {
  if (arguments.has("--extras-of") != arguments.has("--extra")) refuse("`--extras-of` and `--extra` go together");
  const std::vector<std::string> extras =
      split_list(join(expand_all(arguments.values("--extra"), build, arguments), ","), ",");
  std::vector<Requirement> pinned;
  for (const std::string& source : expand_all(arguments.values("--extras-of"), build, arguments)) {
    const Metadata metadata = source.ends_with(".whl")
                                  ? Metadata(read_wheel_metadata(source))
                                  : newest_metadata(index, parse_index_requirement(source), filter_from(arguments));
    for (Requirement& requirement : pinned_by_extras(metadata, extras)) pinned.push_back(std::move(requirement));
  }
  return pinned;
}

ExitStatus print_links(const Arguments& arguments) {
  const BuildArguments build = build_arguments_from(arguments);
  PackageIndex index(expand_index_url(*arguments.value("--index-url"), build), http_options_from(arguments));
  const std::vector<Requirement> asked = asked_requirements(arguments, build);
  const std::vector<Requirement> pinned = pinned_requirements(arguments, build, index);
  if (asked.empty() && pinned.empty()) {
    refuse("there is nothing to link: give a requirement, `--requirements`, or extras that pin something");
  }
  const std::vector<ListedFile> files = find_links(index, asked, pinned, filter_from(arguments));
  require_names_in_links(files);
  if (arguments.has("--html")) {
    print_data(html_page(files));
  } else {
    for (const ListedFile& file : files) print_data(file.link() + "\n");
  }
  return ExitStatus::done;
}

}  // namespace

Command index_links_command() {
  const std::vector<Option> own{
      {"REQUIREMENT", "", "What to link to; ${ARG} and {gfx} are filled in", true},
      {"-r,--requirements", "FILE", "A file of requirements", true},
      {"--extras-of", "WHEEL", "A wheel, or a requirement on the index, whose extras pin what to link to", true},
      {"--extra", "NAME", "One of those extras", true},
      {"--dockerfile", "FILE", "Take ${ARG} values from this file's ARG defaults"},
      {"--build-arg", "NAME=VALUE", "Set or override an ${ARG} value", true},
      {"--gpu-archs", "LIST", "What {gfx} stands for, such as 'gfx90a;gfx942'", true},
      {"--html", "", "Print a PEP 503 page instead of one address to a line"}};
  return {.name = "links",
          .summary = "Print the addresses that an index should link to instead of hosting.",
          .examples = {"truewheel index links -i https://example.org/whl --dockerfile Dockerfile --gpu-archs "
                       "'${PYTORCH_ROCM_ARCH}' 'rocm-sdk-device-{gfx}==${ROCM_VERSION}'"},
          .options = all_of({own, index_options(), network_options()}),
          .run = print_links};
}

}  // namespace truewheel
