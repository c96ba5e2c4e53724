#include "runtime/doctor/report.h"

#include <algorithm>

#include "base/json/json.h"
#include "base/text/text.h"
#include "bundler/audit/grouping.h"

namespace truewheel {
namespace {

constexpr int doctor_format = 1;

std::string words(std::vector<std::string> parts, std::string_view separator = " ") {
  std::erase(parts, "");
  return join(parts, separator);
}

size_t binary_count(const Installed& installed) {
  const auto is_loadable = [](const InstalledBinary& binary) { return binary.elf && binary.elf->loadable; };
  return static_cast<size_t>(std::ranges::count_if(installed.binaries, is_loadable));
}

std::string python_text(const Python& python) {
  if (python.version.empty()) return "not known";
  return words({words({python.implementation, python.version + python.abi_flags}), python.executable}, ", ");
}

std::string torch_text(const TorchFacts& torch) {
  std::vector<std::string> parts{torch.version};
  if (torch.cxx11_abi) parts.emplace_back(*torch.cxx11_abi ? "C++11 ABI" : "pre-C++11 ABI");
  if (torch.cuda_major)
    parts.push_back("CUDA " + (torch.cuda.empty() ? std::to_string(*torch.cuda_major) : torch.cuda));
  if (!torch.hip.empty()) parts.push_back("HIP " + torch.hip);
  if (!torch.cuda_major && torch.hip.empty()) parts.emplace_back("no CUDA");
  return join(parts, ", ");
}

std::string header_text(const DoctorReport& report) {
  std::string text = "truewheel " TRUEWHEEL_VERSION " doctor\n";
  const auto add = [&](std::string_view name, const std::string& value) {
    text += fmt::format("{:<10} {}\n", std::string(name) + ":", value);
  };
  const MachineFacts& machine = report.machine;
  add("Python", python_text(report.python));
  for (const std::string& site : report.python.sites) add("Packages", site);
  add("System", words({machine.system, words({machine.libc, machine.libc_version}), machine.architecture}, ", "));
  if (machine.has_nvidia_driver) add("Driver", words({"NVIDIA", machine.nvidia_driver}));
  if (!report.gpus.gpus.empty()) {
    add("GPUs", join(gpu_names(report.gpus.gpus), " ") + (report.gpus.are_given ? ", as given" : ""));
  }
  if (!report.gpus.why_unknown.empty()) {
    add("GPUs", fmt::format("{}not known, so name them with `--gpu-archs`: {}",
                            report.gpus.gpus.empty() ? "" : "NVIDIA's are ", report.gpus.why_unknown));
  }
  for (const auto& [name, value] : machine.variables) add("Variable", name + "=" + value);
  if (report.torch) add("torch", torch_text(*report.torch));
  return text;
}

Severity worst_of(const Findings& findings) {
  Severity worst = Severity::note;
  for (const Finding& finding : findings.all()) worst = std::max(worst, finding.severity());
  return worst;
}

std::string sections_text(const Diagnosis& diagnosis) {
  std::vector<const Installed*> order;
  for (const auto& [installed, findings] : diagnosis) {
    if (!findings.all().empty()) order.push_back(installed);
  }
  std::ranges::stable_sort(order, std::greater(), [&](const Installed* each) { return worst_of(diagnosis.at(each)); });
  std::string text;
  for (const Installed* installed : order) {
    text += fmt::format("\n{}\n{}", installed != nullptr ? installed->label() : "The environment",
                        findings_text(diagnosis.at(installed).all()));
  }
  constexpr std::string_view hint = "`-v` prints every finding.\n";  // Once will do.
  return has_text(text, hint) ? replace_all(text, "  " + std::string(hint), "") + "\n" + std::string(hint) : text;
}

std::string verdict_text(const DoctorReport& report) {
  size_t binaries = 0;
  for (const Installed* installed : report.audited) binaries += binary_count(*installed);
  return fmt::format("\n{} ({}): {} in {}\n", report.passed() ? "passed" : "FAILED",
                     findings_count(report.all_findings()), counted(binaries, "binary", "binaries"),
                     counted(report.audited.size(), "distribution", "distributions"));
}

Json machine_json(const MachineFacts& machine) {
  Json variables = Json::object();
  for (const auto& [name, value] : machine.variables) variables[name] = value;
  return {{"system", text_or_null(machine.system)},
          {"architecture", machine.architecture},
          {"libc", machine.libc},
          {"libc_version", text_or_null(machine.libc_version)},
          {"nvidia_driver", machine.has_nvidia_driver ? Json(machine.nvidia_driver) : Json()},
          {"variables", variables}};
}

Json torch_json(const TorchFacts& torch) {
  return {{"version", torch.version},
          {"cxx11_abi", torch.cxx11_abi ? Json(*torch.cxx11_abi) : Json()},
          {"cuda", text_or_null(torch.cuda)},
          {"cuda_major", torch.cuda_major ? Json(*torch.cuda_major) : Json()},
          {"hip", text_or_null(torch.hip)}};
}

Json findings_json(const Diagnosis& diagnosis) {
  Json list = Json::array();
  for (const auto& [installed, findings] : diagnosis) {
    for (const Finding& finding : findings.all()) {
      list.push_back({{"code", finding.kind().name},
                      {"severity", severity_name(finding.severity())},
                      {"distribution", installed != nullptr ? Json(installed->distribution.name) : Json()},
                      {"member", text_or_null(finding.member)},
                      {"message", finding.message},
                      {"remedy", finding.remedy}});
    }
  }
  return list;
}

}  // namespace

std::vector<Finding> DoctorReport::all_findings() const {
  std::vector<Finding> all;
  for (const auto& [installed, findings] : diagnosis)
    all.insert(all.end(), findings.all().begin(), findings.all().end());
  return all;
}

bool DoctorReport::passed() const {
  return std::ranges::none_of(all_findings(), &Finding::is_error);
}

std::string doctor_text(const DoctorReport& report) {
  return printable(header_text(report) + sections_text(report.diagnosis) + verdict_text(report));
}

std::string doctor_json(const DoctorReport& report) {
  Json distributions = Json::array();
  for (const Installed* installed : report.audited) {
    const Distribution& each = installed->distribution;
    distributions.push_back(
        {{"name", each.name}, {"version", each.version}, {"site", each.site}, {"binaries", binary_count(*installed)}});
  }
  const Python& python = report.python;
  return json_text({{"format", doctor_format},
                    {"passed", report.passed()},
                    {"truewheel", TRUEWHEEL_VERSION},
                    {"python",
                     {{"executable", text_or_null(python.executable)},
                      {"implementation", text_or_null(python.implementation)},
                      {"version", text_or_null(python.version)},
                      {"sites", python.sites}}},
                    {"machine", machine_json(report.machine)},
                    {"gpus", gpu_names(report.gpus.gpus)},
                    {"gpus_unknown", text_or_null(report.gpus.why_unknown)},
                    {"torch", report.torch ? torch_json(*report.torch) : Json()},
                    {"distributions", distributions},
                    {"findings", findings_json(report.diagnosis)}});
}

}  // namespace truewheel
