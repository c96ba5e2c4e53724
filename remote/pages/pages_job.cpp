#include "remote/pages/pages_job.h"

#include <deque>
#include <set>

#include "base/log/log.h"
#include "base/system/parallel.h"
#include "base/text/text.h"
#include "formats/python/requirement.h"
#include "remote/pages/project_page.h"
#include "remote/pages/root_page.h"

namespace truewheel {
namespace {

struct PagedProject {
  std::string name;
  ProjectPage page;
  WrittenLines lines;
  std::string error;
};

std::set<std::string> projects_to_page(const PagesJob& job) {
  std::set<std::string> projects;
  for (const std::string& name : job.projects) {
    if (!is_valid_name(name)) refuse("`{}` is not the name of a project", name);
    projects.insert(normal_name(name));
  }
  for (const YankRule& rule : job.yanks) {
    if (!projects.empty()) projects.insert(rule.project);
  }
  return projects;
}

std::vector<PagedProject> write_project_pages(const StoredIndex& index, const std::set<std::string>& chosen,
                                              const std::vector<YankRule>& yanks) {
  std::map<std::string, SurveyedProject> survey = survey_index(index, chosen);
  Problems problems;
  std::set<std::string> named = chosen;
  for (const YankRule& rule : yanks) named.insert(rule.project);
  for (const std::string& name : named) {
    if (!survey.contains(name)) problems.add("store {} has no file or page of `{}`", index.store().name, name);
  }
  problems.raise_if_any();

  std::vector<PagedProject> projects;
  projects.reserve(survey.size());
  for (auto& [name, found] : survey) projects.push_back({name, ProjectPage(index, name, std::move(found))});
  parallel_for(projects.size(), [&](size_t i) {
    try {
      projects[i].page.update({.yanks = yanks}, projects[i].lines);
    } catch (const Error& error) {
      projects[i].error = error.what();
    }
  });
  return projects;
}

/// Returns whether every page is now right.
bool write_pages_of_store(const StoredIndex& index, const std::set<std::string>& chosen, const PagesJob& job) {
  RootChange root{.looked_at = chosen, .yanks = job.yanks};
  std::vector<std::string> unhashed;
  size_t files = 0;
  size_t written = 0;
  size_t failed = 0;
  for (const PagedProject& project : write_project_pages(index, chosen, job.yanks)) {
    print_data(join(project.lines, ""));
    written += project.lines.size();
    if (!project.error.empty()) {
      log_line(LogLevel::error, project.error);
      ++failed;
    } else if (!project.page.links().empty()) {
      root.add_project(project.name, project.page.links());
      files += project.page.links().size();
      unhashed.insert(unhashed.end(), project.page.unhashed().begin(), project.page.unhashed().end());
    }
  }
  WrittenLines lines;
  update_root_page(index, root, lines);
  print_data(join(lines, ""));

  warn_of_unhashed_files(index, unhashed);
  if (files == 0 && failed == 0) {
    log_warning("found no wheel or source distribution in {}; check the folder in `--store`",
                index.layout.url_of(index.layout.files_prefix));
  }
  log_info("{}: {} with {}; {} {}{}.", index.layout.url_of(index.layout.pages_prefix),
           counted(root.with_files.size(), "project", "projects"), counted(files, "file", "files"),
           counted(written + lines.size(), "object", "objects"), job.options.dry_run ? "would be written" : "written",
           failed == 0 ? "" : ", " + counted(failed, "project", "projects") + " failed");
  return failed == 0;
}

}  // namespace

ExitStatus write_index_pages(const PagesJob& job) {
  const std::set<std::string> chosen = projects_to_page(job);
  std::deque<StoredIndex> indexes;
  for (const Store& store : job.stores) {
    require_bucket(store);
    require_usable_root_page(indexes.emplace_back(store, job.options));
  }
  bool all_right = true;
  for (const StoredIndex& index : indexes) all_right = write_pages_of_store(index, chosen, job) && all_right;
  return all_right ? ExitStatus::done : ExitStatus::failed;
}

void warn_of_unhashed_files(const StoredIndex& index, const std::vector<std::string>& names) {
  if (names.empty()) return;
  log_warning(
      "store {} records no SHA-256 for {}, such as `{}`, so the pages give none\n"
      "`--hash-missing` reads each such file once, and the pages then keep its hash.",
      index.store().name, counted(names.size(), "file", "files"), names.front());
}

}  // namespace truewheel
