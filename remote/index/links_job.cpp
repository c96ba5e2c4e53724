#include "remote/index/links_job.h"

#include "base/system/text_file.h"
#include "base/text/text.h"
#include "remote/index/dockerfile.h"
#include "remote/index/links.h"
#include "repair/wheel/wheel.h"

namespace truewheel {
namespace {

constexpr uint64_t max_input_size = 4 << 20;

BuildArguments build_arguments_from(const LinksJob& job) {
  std::map<std::string, std::string> overrides;
  for (const std::string& text : job.build_arguments) {
    const size_t equals = text.find('=');
    refuse_address(text.substr(0, equals), "the name in `--build-arg NAME=VALUE`");
    if (equals == std::string::npos) refuse("`--build-arg` takes `NAME=VALUE`, not `{}`", text);
    overrides[text.substr(0, equals)] = text.substr(equals + 1);
  }
  const std::optional<std::string>& path = job.dockerfile;
  refuse_address(path.value_or(""), "`--dockerfile`");
  return {path ? read_text_file(*path, max_input_size) : "", overrides};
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
                                    const LinksJob& job) {
  const std::vector<std::string> archs = split_list(build.expand(join(job.gpu_archs, ";")), ";, \t");
  std::vector<std::string> expanded;
  for (const std::string& text : texts) {
    refuse_address(text, "a requirement or a wheel");
    const std::string filled = build.expand(text);
    refuse_address(filled, "a requirement or a wheel");
    for (std::string& one : for_each_gpu_arch(filled, archs)) expanded.push_back(std::move(one));
  }
  return expanded;
}

std::vector<Requirement> asked_requirements(const LinksJob& job, const BuildArguments& build) {
  std::vector<std::string> texts = job.requirements;
  for (const std::string& path : job.requirement_files) {
    refuse_address(path, "`--requirements`");
    const std::string file_text = read_text_file(path, max_input_size);
    const std::vector<std::string> lines = with_context(path, [&] { return requirement_lines(file_text); });
    texts.insert(texts.end(), lines.begin(), lines.end());
  }
  std::vector<Requirement> requirements;
  for (const std::string& text : expand_all(texts, build, job)) {
    requirements.push_back(parse_index_requirement(text));
  }
  return requirements;
}

std::vector<Requirement> pinned_requirements(const LinksJob& job, const BuildArguments& build, PackageIndex& index) {
  if (job.extras_of.empty() != job.extras.empty()) refuse("`--extras-of` and `--extra` go together");
  const std::vector<std::string> extras = split_list(join(expand_all(job.extras, build, job), ","), ",");
  std::vector<Requirement> pinned;
  for (const std::string& source : expand_all(job.extras_of, build, job)) {
    const Metadata metadata = source.ends_with(".whl")
                                  ? Metadata(read_wheel_metadata(source))
                                  : newest_metadata(index, parse_index_requirement(source), job.filter);
    for (Requirement& requirement : pinned_by_extras(metadata, extras)) pinned.push_back(std::move(requirement));
  }
  return pinned;
}

}  // namespace

std::string links_text(const LinksJob& job) {
  const BuildArguments build = build_arguments_from(job);
  PackageIndex index(expand_index_url(job.index_url, build), job.http);
  const std::vector<Requirement> asked = asked_requirements(job, build);
  const std::vector<Requirement> pinned = pinned_requirements(job, build, index);
  if (asked.empty() && pinned.empty()) {
    refuse("there is nothing to link: give a requirement, `--requirements`, or extras that pin something");
  }
  const std::vector<ListedFile> files = find_links(index, asked, pinned, job.filter);
  require_names_in_links(files);
  if (job.as_html) return html_page(files);
  std::string lines;
  for (const ListedFile& file : files) lines += file.link() + "\n";
  return lines;
}

}  // namespace truewheel
