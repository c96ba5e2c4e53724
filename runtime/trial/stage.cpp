#include "runtime/trial/stage.h"

#include <sys/statvfs.h>

#include <algorithm>

#include "base/errors/error.h"
#include "base/json/json.h"
#include "base/system/file.h"
#include "base/text/escapes.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/special_libraries.h"
#include "bundler/provenance/sbom.h"
#include "bundler/resolve/required.h"
#include "formats/elf/library_names.h"
#include "formats/python/entry_points.h"
#include "formats/python/site_packages.h"
#include "repair/wheel/scan.h"
#include "repair/wheel/wheel_distribution.h"
#include "runtime/environment/installed.h"
#include "runtime/stage/machine_view.h"
#include "runtime/stage/site_links.h"

namespace truewheel {
namespace {

void require_runnable_folder(const std::string& folder) {
  struct statvfs facts{};
  if (statvfs(folder.c_str(), &facts) == 0 && (facts.f_flag & ST_NOEXEC) != 0) {
    fail("no code can run from `{}`, which is mounted `noexec`; set `TMPDIR` to another folder", folder_of(folder));
  }
  if (has_text(folder, ":"))
    fail("`{}` cannot be on `PATH`, as it has a colon; set `TMPDIR` to another folder", folder_of(folder));
}

/// A command runs there, so otherwise it would seem to be Python that cannot start.
void require_enterable_current_folder() {
  try {
    require_accessible(normal_path(absolute_path(".")));
  } catch (const Error& error) {
    refuse("the command runs in the current folder: {}; change to another", error.what());
  }
}

/// Requirements that an installer would surely have met.
std::vector<std::string> requirements_not_at_hand(const WheelContents& wheel,
                                                  const std::vector<Distribution>& at_hand) {
  std::vector<std::string> absent;
  for (const Requirement& requirement : applying_requirements(wheel)) {
    if (find_distribution(at_hand, requirement.name) == nullptr) add_unique(absent, requirement.name);
  }
  return absent;
}

/// PEP 610 records the project's folder.
std::optional<std::string> editable_source(const Distribution& distribution) {
  const std::string text = own_text(distribution, "/direct_url.json").value_or("");
  const Json origin = text.size() < 10'000 ? Json::parse(text, nullptr, false) : Json();
  const Json::json_pointer editable("/dir_info/editable");
  if (!origin.contains(editable) || origin[editable] != true || !origin.contains("url") || !origin["url"].is_string())
    return std::nullopt;
  return percent_decode(replace_all(origin["url"].get<std::string>(), "file://", ""));
}

/// What stops it before the wheel has run says nothing about the wheel.
Platform platform_or_refusal(const WheelContents& wheel, const Target& target, const Manifest& manifest,
                             const PlatformChoice& choice, const std::string& folder) {
  try {
    return prepare_platform(wheel, target, manifest, choice, folder);
  } catch (const Error& error) {
    refuse("{}", error.what());
  }
}

}  // namespace

Stage::Stage(const TrialJob& trial_job) : job(trial_job), folder(real_path(scratch.path()).value_or(scratch.path())) {
  require_runnable_folder(folder);
  if (!job.command.empty()) require_enterable_current_folder();
  const Wheel archive = Wheel::open(job.wheel);
  Scan scan = scan_wheel(archive, ScanDepth::small_binaries);
  scan.require_intact();
  wheel = std::move(scan.contents);
  in_sbom_ = members_in_sbom(wheel.sbom.value_or(""));
  const Target target = trial_target(wheel, job.platform);
  manifest = load_manifest(job.declarations, wheel, target, Purpose::check);
  platform = platform_or_refusal(wheel, target, manifest, job.platform, folder);
  real_standard_library_ = real_path(platform.python.standard_library).value_or("");
  environment.emplace(folder + "/env", platform);
  members = environment->install(archive);
  read_tables();
  add_siblings();
  choose_modules();
}

void Stage::add_siblings() {
  const std::string own = normal_name(wheel.name.distribution);
  std::vector<Distribution> at_hand = with_context("`--with`", [&] { return distributions_in_wheels(job.with); });
  if (find_distribution(at_hand, own) != nullptr) refuse("`--with` names a wheel of `{}`, which is being tried", own);
  std::set<std::string> left_out{own};
  for (const Distribution& given : at_hand) {
    left_out.insert(given.name);
    for (const auto& [path, member] : environment->install(Wheel::open(given.site)))
      distribution_of_[path] = given.name;
  }
  sites = job.sites.empty() ? platform.python.sites : job.sites;
  const std::vector<Distribution> installed = installed_distributions(sites);
  at_hand.insert(at_hand.end(), installed.begin(), installed.end());
  for (const RequiredDistribution& each : required_distributions(wheel, at_hand, OwnExtras::any))
    required.insert(each.distribution->name);
  absent_requirements = requirements_not_at_hand(wheel, at_hand);

  // A command may need tools, such as pytest. An import must do with what the wheel asks for.
  const bool takes_all = !job.command.empty() || !job.sites.empty();
  for (const Distribution& each : installed) {
    if (!takes_all && !required.contains(each.name)) left_out.insert(each.name);
    if (each.name == own) {
      for (const std::string& file : each.files()) installed_copy_.insert(real_path(each.location(file)).value_or(""));
    }
    if (left_out.contains(each.name)) continue;
    if (const std::optional<std::string> source = editable_source(each)) sibling_files.push_back(*source);
    environment->add_scripts(own_text(each, entry_points_file).value_or(""));
    for (const std::string& file : each.files()) {
      const bool is_elsewhere = file.starts_with("../");
      const std::optional<std::string> real =
          is_elsewhere || is_named_as_library(file) ? real_path(each.location(file)) : std::nullopt;
      if (real) distribution_of_.emplace(*real, each.name);
      if (real && is_elsewhere) sibling_files.push_back(each.location(file));
    }
  }
  link_sites(sites, installed, left_out, environment->site(),
             job.command.empty() ? LinkDepth::folders : LinkDepth::files);
  for (const std::string& site : sites) real_sites_.push_back(real_path(site).value_or(site));
}

/// The scan left the large members, which are quicker to read once they are unpacked.
void Stage::read_tables() {
  std::map<std::string_view, Member*> by_name;
  for (Member& member : wheel.members) by_name[member.name] = &member;
  for (const auto& [path, name] : members) {
    Member& member = *by_name.at(name);
    if (member.size >= large_member_size && read_elf_identity(File::open(path))) {
      member.elf = std::make_shared<ElfFile>(
          with_context("`" + name + "`", [file = path] { return read_elf(File::open(file)); }));
    }
    if (member.elf) tables_[path] = member.elf.get();
  }
}

void Stage::choose_modules() {
  modules = wheel_modules(wheel, platform.python);
  std::vector<std::string> own_names;
  for (const WheelModule& module : modules) {
    if (!has_text(module.name, ".")) own_names.push_back(module.name);
  }
  environment->add_journal(own_names);
  if (!job.command.empty() || !job.imports.empty()) modules.clear();
  for (const std::string& name : job.imports) modules.push_back({name, WheelModule::Role::main});
  if (modules.empty() && job.command.empty()) {
    refuse("`{}` has no module that {} {} can import; name one with `--import`, or give a command after `--`",
           wheel.name.file_name(), platform.python.implementation, platform.python.version);
  }
}

Owner Stage::owner_of(const std::string& real) const {
  if (real.empty()) return {};
  if (const auto member = members.find(real); member != members.end()) return {Owner::Kind::wheel, member->second};
  if (installed_copy_.contains(real)) return {};
  if (const auto other = distribution_of_.find(real); other != distribution_of_.end()) {
    return {required.contains(other->second) ? Owner::Kind::sibling : Owner::Kind::stranger, other->second};
  }
  const auto holds_it = [&](const std::string& site) { return is_within(real, site); };
  if (holds_it(folder) || std::ranges::any_of(real_sites_, holds_it)) return {Owner::Kind::sibling};
  const bool is_standard =
      holds_it(real_standard_library_) && !has_text(real.substr(real_standard_library_.size()), "-packages/");
  const auto has_module = [&](const std::string& modules_folder) { return same_file(folder_of(real), modules_folder); };
  if (is_standard || real == platform.python.base_executable || is_libpython(real) ||
      base_name(real).starts_with("libpypy") || std::ranges::any_of(platform.python.module_folders, has_module)) {
    return {Owner::Kind::interpreter};
  }
  return {};
}

const ElfFile* Stage::tables_of(const std::string& real) const {
  const auto found = tables_.find(real);
  return found == tables_.end() ? nullptr : found->second;
}

bool Stage::is_revealed(const std::string& path) const {
  const auto holds_it = [&](const std::string& place) {
    return is_within(path, normal_path(place)) || is_within(path, real_path(place).value_or(""));
  };
  return std::ranges::any_of(job.revealed, holds_it) || std::ranges::any_of(manifest.fixed_folders, holds_it);
}

std::vector<std::string> Stage::python_files() const {
  std::vector<std::string> files;
  for (const auto& [path, member] : members) {
    if (path.ends_with(".py")) files.push_back(path);
  }
  return files;
}

bool Stage::is_bundled(const std::string& member) const {
  return in_sbom_.contains(member) || glob_matches("*.libs/*", member);
}

}  // namespace truewheel
