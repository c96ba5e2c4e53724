// A name outside the stable ABI is an error even if today's Pythons export it, since the tag promises those to come.
// Programs, and the libraries that only they load, do not run in the user's Python and are left out.
//
// The rule differs from abi3audit 0.0.26 in two ways besides its notes. It accepts the entry point `PyModExport_*`, and
// it reads libraries such as `libhelper.so.1`, which abi3audit does not open. Of 56 `abi3` wheels from PyPI, both tools
// pass 46 and refuse 2 (procmaps 0.5.0 and sip 6.5.1). abi3audit refuses 6 more, of which 3 get a note here and 3 have
// `PyModExport_*`. The last 2 get a note for a library that it does not open.
#include "bundler/audit/stable_abi.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/abi/modules.h"
#include "bundler/policy/special_libraries.h"

namespace truewheel {
namespace {

bool is_outside_stable_abi(std::string_view symbol, MinorRelease release) {
  if ((!symbol.starts_with("Py") && !symbol.starts_with("_Py")) || is_entry_point(symbol)) return false;
  const std::optional<MinorRelease> since = stable_since(StableAbi::cpython, symbol);
  return !since || *since > release;
}

/// By its suffix, or as `py312/ext.so` does.
bool names_one_python(const Binary& binary) {
  return any_glob_matches(
      {"*.cpython-[0-9]*", "*.pypy*.so", "*.graalpy*.so", "*cp3[0-9]*", "*py3[0-9]*", "*py3[._][0-9]*",
       "*python3[0-9]*", "*python3[._][0-9]*", "*[_-]3.[89].so", "*[_-]3.1[0-9].so"},
      binary.member);
}

/// A library from outside the wheel that is itself made for Python. PySide's stands in for some of Python's functions.
std::optional<std::string> outside_python_library(const Binary& binary) {
  for (const Binary* loaded : with_needs(binary)) {
    for (const Need& need : loaded->needs) {
      if (need.binary != nullptr || need.supplier == Supplier::system || need.supplier == Supplier::python) continue;
      std::string name = base_name(need.name);
      if (!is_torch_library(name) && any_glob_matches({"*abi3*", "*py*"}, lowercase(name))) return name;
    }
  }
  return std::nullopt;
}

/// "`PyA` (stable since 3.10), `PyB` and 4 more"
std::string describe_python_symbols(const std::vector<std::string>& symbols) {
  constexpr size_t most_named = 3;
  std::vector<std::string> named;
  for (const std::string& symbol : symbols) {
    if (named.size() == most_named)
      return fmt::format("{} and {} more", join(named, ", "), symbols.size() - most_named);
    const std::optional<MinorRelease> since = stable_since(StableAbi::cpython, symbol);
    named.push_back(fmt::format("`{}`{}", symbol, since ? " (stable since " + since->text() + ")" : ""));
  }
  return join(named, ", ");
}

std::string stable_abi_remedy(const std::vector<std::string>& symbols) {
  MinorRelease least;
  for (const std::string& symbol : symbols) {
    const std::optional<MinorRelease> since = stable_since(StableAbi::cpython, symbol);
    if (!since) return "Compile with `Py_LIMITED_API` set to the tag's release, or build one wheel for each Python.";
    least = std::max(least, *since);
  }
  return fmt::format("Tag the wheel `cp{}{}` or later, or compile with `Py_LIMITED_API` set to the tag's release.",
                     least.major, least.minor);
}

class StableAbiAudit {
 public:
  StableAbiAudit(const WheelContents& wheel, const Resolution& resolution, const std::vector<MinorRelease>& tagged,
                 Findings& findings)
      : oldest_tagged_(tagged.front()), promised_(tagged.back()), findings_(findings) {
    const std::vector<Interpreter> pythons = interpreters_of(wheel);
    if (!pythons.empty()) promised_ = std::max(promised_, pythons.front().release);
    for (const Binary* root : resolution.roots) {
      if (root->is_started() || is_libpython(root->member)) continue;
      const std::vector<const Binary*> loaded = with_needs(*root);
      in_python_.insert(loaded.begin(), loaded.end());
      if (!names_one_python(*root) && !root->is_outside_python()) in_every_python_.insert(loaded.begin(), loaded.end());
    }
  }

  void audit(const Binary& binary) {
    if (!in_python_.contains(&binary) || is_libpython(binary.member)) return;
    std::map<std::string, std::vector<std::string>> by_excuse;
    for (const Import& import : binary.elf->imports) {
      if (!is_outside_stable_abi(import.name, oldest_tagged_) || is_wheels_own(import.name)) continue;
      by_excuse[excuse_for(binary, import)].push_back(import.name);
    }
    for (auto& [excuse, symbols] : by_excuse) {
      std::ranges::sort(symbols);
      report_imports(binary, symbols, excuse);
    }
    audit_own_names(binary);
  }

 private:
  bool is_wheels_own(const std::string& symbol) const {
    return std::ranges::any_of(in_python_, [&](const Binary* binary) {
      return !is_libpython(binary->member) && !binary->elf->exports.named(symbol).empty();
    });
  }

  /// Why the import may do no harm. Empty when there is no such reason.
  std::string excuse_for(const Binary& binary, const Import& import) const {
    if (!in_every_python_.contains(&binary)) return "the file seems to be for one particular Python";
    if (binary.optional) return "the file is optional";
    if (!import.is_required()) return "it can be loaded without";
    if (!is_outside_stable_abi(import.name, promised_)) return "the wheel also says that it is for " + promised_.text();
    const std::optional<std::string> library = outside_python_library(binary);
    return library ? fmt::format("`{}` may supply that", *library) : "";
  }

  void report_imports(const Binary& binary, const std::vector<std::string>& symbols, const std::string& excuse) {
    const bool is_error = excuse.empty();
    Finding& finding =
        findings_.add(is_error ? FindingCode::python_abi : FindingCode::symbol_unproven, binary.member,
                      fmt::format("`{}` imports {}, which the stable ABI of Python {} lacks{}", binary.member,
                                  describe_python_symbols(symbols), (is_error ? promised_ : oldest_tagged_).text(),
                                  is_error ? "" : "; but " + excuse),
                      symbols);
    finding.cause = "stable ABI " + excuse;
    if (is_error) finding.remedy = stable_abi_remedy(symbols);
  }

  void audit_own_names(const Binary& binary) {
    std::vector<std::string> symbols;
    binary.elf->exports.for_each([&](const Export& symbol) {
      if (is_outside_stable_abi(symbol.name, promised_)) symbols.emplace_back(symbol.name);
    });
    if (symbols.empty()) return;
    std::ranges::sort(symbols);
    Finding& finding = findings_.add(FindingCode::symbol_unproven, binary.member,
                                     fmt::format("`{}` defines {} with Python's prefix, outside the stable ABI",
                                                 binary.member, describe_python_symbols(symbols)),
                                     symbols);
    finding.cause = "Python's prefix";
    finding.remedy = "abi3audit refuses this. It does harm only in a Python that has another symbol of the same name.";
  }

  MinorRelease oldest_tagged_;
  MinorRelease promised_;  // The newest among the tags, as for abi3audit, or the first that `Requires-Python` allows.
  Findings& findings_;
  std::set<const Binary*> in_python_;
  std::set<const Binary*> in_every_python_;
};

}  // namespace

void audit_stable_abi(const WheelContents& wheel, const Resolution& resolution, Findings& findings) {
  const std::vector<MinorRelease> tagged = stable_abi_releases(wheel.name);
  if (tagged.empty()) return;
  StableAbiAudit audit(wheel, resolution, tagged, findings);
  for (const Binary* binary : resolution.binaries) audit.audit(*binary);
}

}  // namespace truewheel
