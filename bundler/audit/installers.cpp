#include "bundler/audit/installers.h"

#include <algorithm>
#include <set>

#include "base/errors/error.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "formats/python/build_tag.h"
#include "formats/python/entry_points.h"
#include "formats/python/installed_path.h"
#include "formats/python/metadata.h"
#include "formats/python/requirement.h"
#include "formats/python/requirement_grammar.h"
#include "formats/python/version.h"

namespace truewheel {
namespace {

/// Reports about one member, or the whole wheel, with one remedy.
struct InstallReport {
  Findings& findings;
  std::string member;
  std::string remedy;

  /// `subject` must outlast an edit that leaves the defect as it is, so it holds no version and no tag.
  void operator()(const std::string& subject, const std::string& message) const {
    findings.add(FindingCode::metadata_mismatch, member, message, {subject}).remedy = remedy;
  }
};

/// Whether any interpreter offers the tag. What is not CPython's is taken on trust.
bool is_offered_tag(const std::string& tag) {
  const std::vector<std::string> parts = split(tag, '-');
  const std::string& python = parts[0];
  const std::string& abi = parts[1];
  if (tag != lowercase(tag) || (abi != "none" && parts[2] == "any")) return false;
  if (glob_matches("py[0-9]*", python)) return abi == "none";
  if (!python.starts_with("cp")) return true;
  if (!parse_unsigned(python.substr(2))) return false;
  return abi == "none" || abi.starts_with("abi3") || abi.substr(0, abi.find_last_not_of("dmtu") + 1) == python;
}

void check_file_name(const WheelName& name, Findings& findings) {
  const InstallReport report{findings, "", "Correct it in the project, and build the wheel again."};
  if (!is_valid_name(name.distribution) || has_text(name.distribution, "__")) {
    report("name", fmt::format("the file name starts with `{}`, which is not a valid name", name.distribution));
  }
  if (!parse_version(name.version)) {
    report("version", fmt::format("the file name has `{}`, which is not a valid version", name.version));
  }
  const std::string& build = name.build;
  if (!build.empty() && !is_build_tag(build)) {
    report("build", fmt::format("the build tag `{}` must be a number, then letters, digits, `_` or `.`", build));
  }
  if (const std::vector<std::string> tags = name.tags(); std::ranges::none_of(tags, is_offered_tag)) {
    report("tags", fmt::format("no Python takes a wheel with the tags {}", join_quoted(tags)));
  }
}

void check_encoding(const WheelContents& wheel, const std::string& file, std::string_view text, Findings& findings) {
  const std::string member = wheel.dist_info + "/" + file;
  if (!mark_of(text).empty()) {
    const InstallReport report{findings, member, "`truewheel repair` removes it."};
    report("mark", file + " starts with a byte order mark, so installers find no fields in it");
  }
  if (!is_utf8(text)) {
    const InstallReport report{findings, member, "Save the project's files as UTF-8, and build the wheel again."};
    report("encoding", fmt::format("{} is not UTF-8 after its first {} bytes", file, utf8_length(text)));
  }
}

void check_installed_metadata(const WheelContents& wheel, Findings& findings) {
  const InstallReport report{findings, wheel.dist_info + "/METADATA", "Correct the project's metadata."};
  const Metadata metadata(wheel.metadata);
  const std::vector<std::string> names = metadata.exact_values("Name");
  if (!names.empty() && !is_valid_name(names[0])) {
    report("Name", fmt::format("METADATA has `{}`, which is not a valid name", names[0]));
  }
  if (const auto version = metadata.value("Version"); version && !parse_version(*version)) {
    report("Version", fmt::format("METADATA has `{}`, which is not a valid version", *version));
  }
  if (const auto python = metadata.value("Requires-Python"); python && !uv_reads_specifier(*python)) {
    report(*python, fmt::format("`Requires-Python: {}` is not a version specifier, such as `>=3.9`", *python));
  }
  for (const std::string& requirement : metadata.exact_values("Requires-Dist")) {
    if (const auto defect = requirement_defect(requirement, RequirementReader::installers)) {
      report(requirement, fmt::format("`{}` is not a requirement: {}", requirement, *defect));
    }
  }
}

void check_wheel_format(const WheelContents& wheel, Findings& findings) {
  const Metadata info(wheel.wheel_info);
  const std::vector<std::string> numbers = split(info.value("Wheel-Version").value_or(""), '.');
  const auto is_number = [](const std::string& text) { return parse_unsigned(text).has_value(); };
  // uv knows the field only in this letter case.
  if (contains(info.names(), "Wheel-Version") && numbers.size() > 1 && numbers[0] == "1" &&
      std::ranges::all_of(numbers, is_number)) {
    return;
  }
  const InstallReport report{findings, wheel.dist_info + "/WHEEL", "Build the wheel again, with a current backend."};
  report("Wheel-Version", "WHEEL has no `Wheel-Version` of 1.x");
}

/// uv lets no wheel replace the environment's interpreter.
bool is_interpreter_name(std::string_view script) {
  std::string name = lowercase(script);
  if (name.ends_with(".py")) name.resize(name.size() - 3);
  constexpr std::string_view names[] = {"python", "python3", "pythonw", "pypy", "pypy2", "pypy3", "graalpy"};
  return contains(names, name) ||
         any_glob_matches({"python3.[0-9]", "python3.[0-9][0-9t]", "python3.[0-9][0-9]t"}, name);
}

constexpr size_t longest_part = 255;  // NAME_MAX.

/// pip takes any top folder that ends in `.data` for the wheel's, and passes over entries that are folders.
/// uv takes only the one that is named after the wheel, and makes the folders too.
std::string data_folder_defect(const WheelContents& wheel, const std::vector<std::string>& parts) {
  const std::vector<std::string> schemes{"purelib", "platlib", "scripts", "headers", "data"};
  const bool is_folder = parts.back().empty();
  const bool is_own = parts[0] == wheel.dist_info.substr(0, wheel.dist_info.rfind('.')) + ".data";
  if (is_folder && (!is_own || parts.size() == 2)) return "";
  if (parts.size() < 3 || !contains(schemes, parts[1])) {
    return "is in none of the folders of `.data` that installers know: " + join_quoted(schemes);
  }
  if (!is_own) return "";
  if (parts[1] == "scripts" && parts.size() > 3) return "makes a folder among the scripts, which uv refuses";
  const bool in_bin = parts[1] == "scripts" || (parts.size() == 4 && parts[1] == "data" && parts[2] == "bin");
  const std::string script = parts.back().substr(0, parts.back().rfind(".exe"));
  return in_bin && is_interpreter_name(script) ? "would replace the interpreter, which uv refuses" : "";
}

/// Why the member cannot be put in its place, or "". The name of a folder ends in a slash.
std::string place_defect(const WheelContents& wheel, const std::string& name) {
  constexpr size_t longest_installed_path = 4095;  // PATH_MAX, less the NUL.
  const std::vector<std::string> parts = split(name, '/');
  if (std::ranges::any_of(parts, [](const std::string& part) { return part.size() > longest_part; })) {
    return fmt::format("has a part over the {} bytes that a file system allows", longest_part);
  }
  if (installed_path(name).size() > longest_installed_path) {
    return fmt::format("leaves no room for an environment in the {} bytes of a path", longest_installed_path);
  }
  if (parts.size() == 1 && name.ends_with(".dist-info")) return "is taken by pip for a second `.dist-info` folder";
  if (name.starts_with(wheel.dist_info + "/INSTALLER/")) return "makes a folder where installers write a file";
  return parts[0].ends_with(".data") ? data_folder_defect(wheel, parts) : "";
}

void check_places(const WheelContents& wheel, Findings& findings) {
  const auto report = [&](const std::string& name, const std::string& defect) {
    if (defect.empty()) return;
    InstallReport{findings, name, "Move it or leave it out."}("place", fmt::format("`{}` {}", name, defect));
  };
  const std::set<std::string> folders(wheel.archive.folders.begin(), wheel.archive.folders.end());
  for (const std::string& folder : folders) report(folder, place_defect(wheel, folder));
  for (const Member& member : wheel.members) {
    const bool is_folder_too = folders.contains(member.name + "/");
    report(member.name, is_folder_too ? "is both a file and a folder" : place_defect(wheel, member.name));
  }
}

}  // namespace

void audit_installable(const WheelContents& wheel, Findings& findings) {
  check_file_name(wheel.name, findings);
  check_encoding(wheel, "METADATA", wheel.metadata, findings);
  check_encoding(wheel, "WHEEL", wheel.wheel_info, findings);
  check_installed_metadata(wheel, findings);
  check_wheel_format(wheel, findings);
  check_places(wheel, findings);
}

std::vector<std::string> entry_point_defects(std::string_view text) {
  const EntryPoints entry_points = read_entry_points(text);
  std::vector<std::string> defects = entry_points.ini_defects;
  defects.insert(defects.end(), entry_points.pip_defects.begin(), entry_points.pip_defects.end());
  for (const Script& script : entry_points.scripts) {
    const std::string file = normal_path(script.name);
    if (file.empty() || file == ".." || has_text(file, "/") || file.size() > longest_part) {
      defects.push_back(fmt::format("the script `{}` must have the name of a file", script.name));
    } else if (is_interpreter_name(file)) {
      defects.push_back(fmt::format("the script `{}` would replace the interpreter, which uv refuses", script.name));
    }
    if (!is_script_target(script.target)) {
      defects.push_back(fmt::format("the script `{}` needs a `module:function`, not `{}`", script.name, script.target));
    }
  }
  return defects;
}

void audit_entry_points(const WheelContents& wheel, const MemberAccess& access, Findings& findings) {
  const InstallReport report{findings, wheel.dist_info + entry_points_file, "Correct the project's entry points."};
  if (wheel.find(report.member) == nullptr) return;
  try {
    for (const std::string& defect : entry_point_defects(access.text(report.member))) {
      report(defect, "`entry_points.txt`: " + defect);
    }
  } catch (const Error& error) {
    report("unreadable", error.what());
  }
}

}  // namespace truewheel
