#include "runtime/doctor/doctor.h"

#include "base/log/log.h"
#include "base/system/parallel.h"
#include "base/text/spelling.h"
#include "formats/python/requirement.h"
#include "runtime/doctor/as_wheel.h"
#include "runtime/doctor/binding_audit.h"
#include "runtime/doctor/file_audit.h"
#include "runtime/doctor/lenders.h"
#include "runtime/doctor/load_audit.h"
#include "runtime/doctor/report.h"
#include "runtime/doctor/runtimes.h"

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

Diagnosis diagnose(const InstalledSet& audited, const Lenders& lenders, const Environment& environment) {
  Diagnosis diagnosis;
  const WheelFindings of_wheels = audit_as_wheels(audited, lenders, environment);
  for (const auto& [installed, findings] : of_wheels) {
    for (const Finding& finding : findings) {
      if (matters_here(finding, *installed, environment)) add_for_user(finding, diagnosis[installed]);
    }
    audit_lender_versions(*installed, lenders.at(installed), diagnosis[installed]);
  }
  Essentials essentials(environment.loader);
  audit_loads(environment, of_wheels, essentials, diagnosis);
  audit_bindings(environment, audited, essentials, diagnosis);
  audit_files(environment.installed, audited, diagnosis);
  audit_runtimes(environment.loader, audited, diagnosis[nullptr]);
  return diagnosis;
}

}  // namespace

bool examine_environment(const DoctorJob& job) {
  const Python python = job.sites.empty() ? ask_python(job.python) : python_of_sites(job.sites);
  const std::vector<Installed> installed = read_installed(python.sites);
  const InstalledSet chosen = chosen_distributions(job.distributions, installed);
  MachineLoader loader(python.executable, installed);

  DoctorReport report{python, machine_facts(loader), torch_facts(installed)};
  const Environment environment{python, installed, loader, report.machine.libc_version};
  const Lenders lenders = lenders_in(environment);
  report.audited = with_lenders(chosen, lenders);
  report.diagnosis = diagnose(report.audited, lenders, environment);

  print_data(job.format == OutputFormat::json ? doctor_json(report) : doctor_text(report));
  return report.passed();
}

}  // namespace truewheel
