#include "runtime/doctor/doctor.h"

#include "base/log/log.h"
#include "base/system/parallel.h"
#include "base/text/spelling.h"
#include "bundler/manifest/manifest.h"
#include "formats/python/requirement.h"
#include "runtime/doctor/arrivals.h"
#include "runtime/doctor/as_wheel.h"
#include "runtime/doctor/binding_audit.h"
#include "runtime/doctor/file_audit.h"
#include "runtime/doctor/gpu_audit.h"
#include "runtime/doctor/lenders.h"
#include "runtime/doctor/load_audit.h"
#include "runtime/doctor/report.h"
#include "runtime/doctor/runtimes.h"
#include "runtime/doctor/wheel_findings.h"
#include "runtime/environment/machine_gpus.h"

namespace truewheel {
namespace {

InstalledSet chosen_distributions(const std::vector<std::string>& names, const std::vector<Installed>& installed) {
  InstalledSet chosen;
  std::vector<std::string> known;
  for (const Installed& each : installed) {
    known.push_back(each.distribution.name);
    if (names.empty()) chosen.insert(&each);
  }
  Problems problems;
  for (const std::string& name : names) {
    if (const Installed* found = find_installed(installed, name)) {
      chosen.insert(found);
    } else {
      problems.add("`{}` is not installed in the environment{}", name, did_you_mean(normal_name(name), known));
    }
  }
  problems.raise_if_any(ExitStatus::refused);
  return chosen;
}

WheelFindings audit_as_wheels(const InstalledSet& audited, const Lenders& lenders, const Environment& environment) {
  std::vector<const Installed*> work;
  WheelFindings found;
  for (const Installed* installed : audited) {
    if (installed->binaries.empty()) continue;
    work.push_back(installed);
    found.try_emplace(installed);
  }
  parallel_for(work.size(),
               [&](size_t i) { found.at(work[i]) = audit_as_wheel(*work[i], lenders.at(work[i]), environment); });
  return found;
}

std::set<const DiskFile*> broken_files(const WheelFindings& of_wheels, const Environment& environment) {
  std::set<const DiskFile*> broken;
  for (const auto& [installed, findings] : of_wheels) {
    for (const Finding& finding : findings) {
      const DiskFile* file = file_stopped_by(finding, *installed, environment.loader);
      if (file != nullptr && !broken.contains(file) && matters_here(finding, *installed, environment))
        broken.insert(file);
    }
  }
  return broken;
}

void add_wheel_findings(const WheelFindings& of_wheels, const Environment& environment, Essentials& essentials,
                        Diagnosis& diagnosis) {
  for (const auto& [installed, findings] : of_wheels) {
    for (const Finding& finding : findings) {
      if (!matters_here(finding, *installed, environment)) continue;
      const DiskFile* file = file_stopped_by(finding, *installed, environment.loader);
      if (file != nullptr && essentials.is_dispensable(*file)) {
        add_as_optional(finding, diagnosis[installed]);
      } else {
        add_for_user(finding, diagnosis[installed]);
      }
    }
  }
}

Diagnosis diagnose(const InstalledSet& audited, const Lenders& lenders, Arrivals& arrivals,
                   const Environment& environment) {
  Diagnosis diagnosis;
  const WheelFindings of_wheels = audit_as_wheels(audited, lenders, environment);
  Essentials essentials(environment.loader, broken_files(of_wheels, environment));
  add_wheel_findings(of_wheels, environment, essentials, diagnosis);
  audit_lender_versions(audited, lenders, environment, diagnosis);
  audit_loads(environment, of_wheels, essentials, diagnosis);
  audit_bindings(environment, audited, essentials, arrivals, diagnosis);
  audit_files(environment.installed, audited, diagnosis);
  audit_runtimes(environment.loader, audited, diagnosis[nullptr]);
  return diagnosis;
}

UsersGpus users_gpus(const DoctorJob& job, const std::vector<Installed>& installed, const MachineFacts& machine) {
  if (!job.gpu_archs.empty()) return {parse_gpu_lists(promised_gpu_names(job.gpu_archs)), true};
  const MachineGpus found = machine_gpus(installed, machine.has_nvidia_driver);
  return {found.gpus, false, found.why_unknown};
}

}  // namespace

bool examine_environment(const DoctorJob& job) {
  const Python python = job.sites.empty() ? ask_python(job.python) : python_of_sites(job.sites);
  const std::vector<Installed> installed = read_installed(python.sites);
  const InstalledSet chosen = chosen_distributions(job.distributions, installed);
  MachineLoader loader(python.executable, installed);

  DoctorReport report{python, machine_facts(loader), torch_facts(installed)};
  report.gpus = users_gpus(job, installed, report.machine);
  const Environment environment{python, installed, loader, report.machine.libc_version};
  Arrivals arrivals(environment);
  follow_import_order(arrivals, loader);
  const Lenders lenders = lenders_in(environment);
  report.audited = with_lenders(chosen, lenders);
  report.diagnosis = diagnose(report.audited, lenders, arrivals, environment);
  audit_gpus(report.gpus, report.audited, report.diagnosis);

  print_data(job.format == OutputFormat::json ? doctor_json(report) : doctor_text(report));
  return report.passed();
}

}  // namespace truewheel
