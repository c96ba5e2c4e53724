// RPM's boolean dependencies, a package's header, and the record in a sysroot. The input is tried as each.
// A verdict must add only what is missing, and a written record must read back.
#include "bundler/provenance/rpm_record.h"
#include "remote/rpm/boolean_dependency.h"
#include "remote/rpm/package_header.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {

void fuzz(std::string_view input) {
  PackagePool pool;
  if (const auto dependency = unless_refused([&] { return parse_boolean_dependency(pool, input); })) {
    const IsProvided is_even = [](Dependency part) { return part % 2 == 0; };
    const BooleanVerdict verdict = judge_dependency(pool, *dependency, is_even, is_even);
    for (const Dependency part : verdict.additions) require(!is_even(part), "only what is missing can be added");
    for (const Dependency part : verdict.removals) require(is_even(part), "only what is there can be removed");
    require(!pool.text(*dependency).empty() || input.find('\0') != std::string_view::npos, "it can be printed");
  }

  const MemorySource package(input);
  unless_refused([&] { return read_large_file_table(package); });
  unless_refused([&] { return read_package_record(package); });

  if (const auto packages = unless_refused([&] { return parse_sysroot_record(input); })) {
    const std::string text = sysroot_record_text(*packages);
    require(sysroot_record_text(parse_sysroot_record(text)) == text, "a written record reads back");
  }
}

}  // namespace truewheel
