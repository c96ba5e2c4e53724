#include "bundler/abi/interpreters.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/text.h"
#include "formats/python/metadata.h"
#include "formats/python/specifier.h"

namespace truewheel {
namespace {

constexpr MinorRelease first_with_triplet{3, 5};
constexpr MinorRelease first_without_pymalloc_flag{3, 8};
constexpr MinorRelease first_with_musl_triplet{3, 11};
constexpr MinorRelease first_with_abi3t{3, 15};  // It also brought `PyModExport_` and `.abi3-TRIPLET.so`.
constexpr MinorRelease first_pypy_that_may_have_abi3{3, 12};
/// No wheel is blamed for the Pythons before this one merely because it says `py3`.
constexpr MinorRelease oldest_meant_by_py3{3, 8};

/// 3.12 for `cp312t` after `cp`. A lone `3` is 3.0.
std::optional<MinorRelease> release_after(std::string_view prefix, std::string_view tag) {
  if (!tag.starts_with(prefix)) return std::nullopt;
  tag.remove_prefix(prefix.size());
  const std::string_view digits = tag.substr(0, tag.find_first_not_of("0123456789"));
  if (digits.empty() || digits.size() > 3) return std::nullopt;
  return MinorRelease{digits[0] - '0', static_cast<int>(parse_unsigned(digits.substr(1)).value_or(0))};
}

bool is_stable_abi_tag(std::string_view abi) {
  return abi == "abi3" || abi == "abi3t";
}

Interpreter usual_cpython(MinorRelease release, bool is_free_threaded) {
  const std::string_view flags = is_free_threaded ? "t" : (release < first_without_pymalloc_flag ? "m" : "");
  return {.release = release, .abi = fmt::format("cpython-{}{}{}", release.major, release.minor, flags)};
}

bool allows_some_patch(const std::string& specifier, MinorRelease release) {
  constexpr int most_patches = 30;
  for (int patch = most_patches; patch >= 0; --patch) {
    if (specifier_allows(specifier, fmt::format("{}.{}", release.text(), patch))) return true;
  }
  return false;
}

std::vector<Interpreter> cpythons_from(MinorRelease first, const std::string& abi, const std::string& requires_python) {
  std::vector<Interpreter> range;
  const int last = std::max(first.minor + 1, newest_known(StableAbi::cpython).minor);
  for (MinorRelease release = first; release.minor <= last; ++release.minor) {
    if (!allows_some_patch(requires_python, release)) continue;
    Interpreter& interpreter = range.emplace_back(usual_cpython(release, abi == "abi3t"));
    interpreter.is_in_open_range = true;
    interpreter.has_abi_tag = abi != "none";
  }
  return range;
}

std::vector<Interpreter> interpreters_of_tag(const std::string& python, const std::string& abi,
                                             const std::string& requires_python) {
  if (const auto release = release_after("cp", python)) {
    if (is_stable_abi_tag(abi) && release->major == 3) {
      return cpythons_from(std::max(*release, abi == "abi3t" ? first_with_abi3t : MinorRelease{3, 2}), abi,
                           requires_python);
    }
    if (release_after("cp", abi) == release) return {{.release = *release, .abi = "cpython-" + abi.substr(2)}};
    if (abi != "none" || release->minor == 0) return {};
    Interpreter interpreter = usual_cpython(*release, false);
    interpreter.has_abi_tag = false;
    return {interpreter};
  }
  if (const auto release = release_after("py", python); release && release->major == 3 && abi == "none") {
    return cpythons_from(std::max(*release, oldest_meant_by_py3), abi, requires_python);
  }
  if (const auto release = release_after("pypy", abi); release && glob_matches("pypy3[0-9]*_pp*", abi)) {
    return {{Interpreter::Kind::pypy, *release, replace_all(abi, "_", "-")}};
  }
  if (const auto release = release_after("graalpy", python); release && glob_matches("graalpy*_native", abi)) {
    return {{Interpreter::Kind::graalpy, *release, replace_all(abi, "_", "-")}};
  }
  return {};
}

/// Before 3.11, CPython says `gnu` on musl too, unless it is Alpine's own build.
std::vector<std::string> cpython_triplets(MinorRelease release, const Target& target) {
  const std::string gnu(target.architecture->multiarch);
  const std::string musl = replace_all(gnu, "-gnu", "-musl");
  if (target.libc_is_a_guess) return {gnu, musl};
  if (target.libc == Libc::glibc) return {gnu};
  return release < first_with_musl_triplet ? std::vector{gnu, musl} : std::vector{musl};
}

std::vector<std::string> cpython_suffixes(const Interpreter& python, const Target& target) {
  if (python.release.major < 3) return {".so"};
  std::vector<std::string> suffixes;
  const auto add_with_triplets = [&](const std::string& abi) {
    for (const std::string& triplet : cpython_triplets(python.release, target)) {
      suffixes.push_back(fmt::format(".{}-{}.so", abi, triplet));
    }
  };
  add_with_triplets(python.abi);
  if (python.release < first_with_triplet) suffixes.insert(suffixes.begin(), "." + python.abi + ".so");
  // A debug build also loads the modules of the usual one.
  if (python.abi.ends_with('d')) add_with_triplets(python.abi.substr(0, python.abi.size() - 1));
  if (python.release < first_with_abi3t) {
    suffixes.emplace_back(".abi3.so");
  } else {
    for (const std::string abi : {"abi3", "abi3t"}) {
      if (abi == "abi3" && python.is_free_threaded()) continue;
      add_with_triplets(abi);
      suffixes.push_back("." + abi + ".so");
    }
  }
  suffixes.emplace_back(".so");
  return suffixes;
}

}  // namespace

bool Interpreter::is_free_threaded() const {
  return kind == Kind::cpython && (abi.ends_with('t') || abi.ends_with("td"));
}

std::string Interpreter::label() const {
  if (kind != Kind::cpython) return (kind == Kind::pypy ? "PyPy " : "GraalPy ") + release.text();
  return (is_free_threaded() ? "free-threaded CPython " : "CPython ") + release.text();
}

std::vector<std::string> Interpreter::suffixes(const Target& target) const {
  if (kind == Kind::cpython) return cpython_suffixes(*this, target);
  // The other Pythons have spellings of their own for the rarer architectures, and for the libc.
  const std::string_view name = target.architecture->name;
  const std::string own =
      name == "x86_64" || name == "aarch64" ? fmt::format(".{}-{}-*.so", abi, name) : fmt::format(".{}-*.so", abi);
  if (kind == Kind::pypy && release < first_pypy_that_may_have_abi3) return {own};
  return {own, ".abi3*.so", ".so"};
}

std::vector<std::string> Interpreter::entry_points(const std::string& name) const {
  if (release.major < 3) return {"init" + name};
  std::vector<std::string> functions{"PyInit_" + name};
  if (kind == Kind::pypy) functions.push_back("_cffi_pypyinit_" + name);
  if (release >= first_with_abi3t) functions.push_back("PyModExport_" + name);
  return functions;
}

std::vector<Interpreter> interpreters_of(const WheelContents& wheel) {
  const std::string requires_python = Metadata(wheel.metadata).value("Requires-Python").value_or("");
  std::vector<Interpreter> all;
  for (const std::string& python : wheel.name.pythons) {
    for (const std::string& abi : wheel.name.abis) {
      for (Interpreter& one : interpreters_of_tag(lowercase(python), lowercase(abi), requires_python)) {
        if (std::ranges::find(all, one.abi, &Interpreter::abi) == all.end()) all.push_back(std::move(one));
      }
    }
  }
  std::ranges::stable_sort(all, {}, &Interpreter::release);
  return all;
}

std::vector<MinorRelease> stable_abi_releases(const WheelName& name) {
  std::vector<MinorRelease> releases;
  if (std::ranges::none_of(name.abis, is_stable_abi_tag, lowercase)) return releases;
  for (const std::string& python : name.pythons) {
    const std::optional<MinorRelease> release = release_after("cp", lowercase(python));
    if (release) releases.push_back(std::max(*release, MinorRelease{3, 2}));
  }
  std::ranges::sort(releases);
  return releases;
}

bool is_entry_point(std::string_view symbol) {
  constexpr std::string_view prefixes[] = {"PyInit_", "PyInitU_", "PyModExport_", "PyModExportU_", "_cffi_pypyinit_"};
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return symbol.starts_with(prefix); });
}

}  // namespace truewheel
