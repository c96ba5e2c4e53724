#include "remote/pages/live_pages.h"

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/text/text.h"
#include "remote/index/selection.h"
#include "remote/pages/pages_job.h"
#include "remote/pages/root_page.h"

namespace truewheel {

std::string project_of_wheel(const std::string& wheel) {
  const std::optional<std::string> project = project_of_file(wheel);
  if (!project) refuse("no page can list `{}`: its project's name or its version is not valid", wheel);
  return *project;
}

void LivePages::update(const std::string& wheel, const PageChange& change, WrittenLines& lines) {
  const std::string project = project_of_wheel(wheel);
  if (!projects_.contains(project))
    projects_.try_emplace(project, index_, project, survey_index(index_, {project})[project]);
  projects_.at(project).update(change, lines);
}

void LivePages::prepare(const std::string& wheel) {
  if (projects_.contains(project_of_wheel(wheel))) return;
  WrittenLines lines;
  update(wheel, {}, lines);
  print_data(join(lines, ""));
}

void LivePages::withdraw(const std::string& wheel) {
  WrittenLines passing;
  update(wheel, {.withdrawn = wheel}, passing);
}

void LivePages::list(const std::string& wheel, const std::optional<std::string>& yank_reason) {
  const std::string project = project_of_wheel(wheel);
  PageChange change{.published = wheel};
  if (yank_reason) change.yanks = {{.typed = wheel, .project = project, .reason = yank_reason}};
  WrittenLines lines;
  update(wheel, change, lines);
  if (!in_root_.contains(project)) update_root_page(index_, {.with_files = {project}, .looked_at = {project}}, lines);
  in_root_.insert(project);
  print_data(join(lines, ""));
}

void LivePages::print_plan(const std::string& wheel) const {
  print_data(
      fmt::format("would update {}\n", index_.layout.url_of(index_.layout.folder_of_project(project_of_wheel(wheel)))));
}

void LivePages::warn_of_unhashed() const {
  std::vector<std::string> names;
  for (const auto& [project, page] : projects_)
    names.insert(names.end(), page.unhashed().begin(), page.unhashed().end());
  warn_of_unhashed_files(index_, names);
}

}  // namespace truewheel
