#include "remote/pages/live_pages.h"

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/text/text.h"
#include "remote/index/selection.h"
#include "remote/pages/pages_job.h"
#include "remote/pages/root_page.h"

namespace truewheel {
namespace {

/// The project whose page lists the wheel. Refuses a name that no installer would look for.
std::string project_of_wheel(const std::string& wheel) {
  const std::optional<std::string> project = project_of_file(wheel);
  if (!project) refuse("no page can list `{}`: its project's name or its version is not valid", wheel);
  return *project;
}

}  // namespace

LivePages::LivePages(const Store& store, const PageOptions& options) : index_(store, options) {
  require_usable_root_page(index_);
}

ProjectPage& LivePages::page_of(const std::string& wheel) {
  const std::string project = project_of_wheel(wheel);
  if (!projects_.contains(project)) {
    ProjectPage page(index_, project, survey_index(index_, {project})[project]);
    page.require_usable();
    projects_.emplace(project, std::move(page));
  }
  return projects_.at(project);
}

void LivePages::update_root(const std::string& wheel, WrittenLines& lines) {
  const std::string project = project_of_wheel(wheel);
  if (in_root_.contains(project) && !root_links_to_files_) return;
  RootChange change{.looked_at = {project}};
  change.add_project(project, page_of(wheel).links());
  root_links_to_files_ = update_root_page(index_, change, lines);
  in_root_.insert(project);
}

std::string LivePages::object_of(const std::string& wheel) {
  const StoredFiles& files = page_of(wheel).stored_files();
  return files.contains(wheel) ? files.at(wheel).object.key.substr(index_.layout.files_prefix.size()) : wheel;
}

void LivePages::prepare(const std::string& wheel) {
  if (prepared_.contains(project_of_wheel(wheel))) return;
  WrittenLines lines;
  ProjectPage& page = page_of(wheel);
  page.update({}, lines);
  // Another tool's list of projects may give hashes too.
  if (!page.links().empty()) update_root(wheel, lines);
  prepared_.insert(project_of_wheel(wheel));
  print_data(join(lines, ""));
}

void LivePages::withdraw(const std::string& wheel) {
  WrittenLines passing;
  page_of(wheel).update({.withdrawn = wheel}, passing);
}

void LivePages::list(const std::string& wheel) {
  WrittenLines lines;
  page_of(wheel).update({.published = wheel}, lines);
  update_root(wheel, lines);
  print_data(join(lines, ""));
}

void LivePages::print_plan(const std::string& wheel) const {
  print_data(fmt::format("would update {}\n", index_.layout.url_of_project(project_of_wheel(wheel))));
}

void LivePages::warn_of_unhashed() const {
  std::vector<std::string> names;
  for (const auto& [project, page] : projects_)
    names.insert(names.end(), page.unhashed().begin(), page.unhashed().end());
  warn_of_unhashed_files(index_, names);
}

}  // namespace truewheel
