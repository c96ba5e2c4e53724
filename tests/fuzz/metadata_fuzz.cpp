// The text in and around a wheel. Each parser gets every input; what it accepts must survive being written and read.
#include "base/system/text_file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "bundler/manifest/declarations_file.h"
#include "bundler/manifest/variables.h"
#include "formats/internet/addresses.h"
#include "formats/internet/content_type.h"
#include "formats/python/core_metadata.h"
#include "formats/python/entry_points.h"
#include "formats/python/installed_path.h"
#include "formats/python/marker.h"
#include "formats/python/metadata.h"
#include "formats/python/record.h"
#include "formats/python/requirement.h"
#include "formats/python/requirement_grammar.h"
#include "formats/python/version.h"
#include "formats/python/wheel_name.h"
#include "formats/spdx/licence_expression.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {
namespace {

void try_metadata(std::string_view text) {
  std::optional<Metadata> metadata = unless_refused([&] { return Metadata(text); });
  if (!metadata) return;
  require(metadata->text() == text, "unedited metadata keeps every byte");
  core_metadata_defects(*metadata);
  const std::vector<std::string> requirements = metadata->values("Requires-Dist");
  metadata->set("Tag", {"a", "b"});
  const Metadata again(metadata->text());
  require(again.values("tag") == std::vector<std::string>{"a", "b"}, "a field that was set can be read");
  require(again.values("Requires-Dist") == requirements, "setting a field leaves the others");
}

void try_record(std::string_view text) {
  const auto rows = unless_refused([&] { return parse_record(text); });
  if (rows) require(parse_record(record_text(*rows)).size() == rows->size(), "a written RECORD has the same rows");
  unless_refused([&] {
    require_readable_record(text);
    return true;
  });
}

void try_field_values(std::string_view text) {
  if (!requirement_defect(text, RequirementReader::installers)) {
    require(!requirement_defect(text, RequirementReader::packaging), "what installers take is a requirement");
    require(unless_refused([&] { return parse_requirement(text); }).has_value(), "and can be taken apart");
  }
  if (const auto expression = unless_refused([&] { return normal_licence_expression(text); })) {
    require(normal_licence_expression(*expression) == *expression, "a normal licence expression stays as it is");
  }
  for (const Script& script : read_entry_points(text).scripts) is_script_target(script.target);
  uv_reads_specifier(text);
  const Truth loosely = evaluate_marker(text, {{"python_version", {"3.9", "3.12"}}});
  const Truth exactly = evaluate_marker(text, {{"python_version", {"3.12"}}, {"extra", {"a"}}, {"os_name", {"posix"}}});
  require(loosely == Truth::open || loosely == exactly, "more facts do not overturn a marker's verdict");
  parse_content_type(text);
  is_web_address(text);
  is_email_address(single_email_address(text).value_or(""));
}

void try_names(std::string_view text) {
  if (const auto name = unless_refused([&] { return parse_wheel_name(text); })) {
    require(parse_wheel_name(name->file_name()).tags() == name->tags(), "a written name has the same tags");
  }
  if (const auto requirement = unless_refused([&] { return parse_requirement(text); })) {
    require(normal_name(requirement->name) == requirement->name, "a requirement's name is normal");
    extras_in_marker(requirement->marker);
  }
  if (const auto version = parse_version(text)) {
    require(compare_versions(parse_version(version->text()).value(), *version) == 0,
            "a version equals its normal form");
  }
  unless_refused([&] { return Specifier(text).allows(*parse_version("1.2.post3+cu12")); });
  if (is_plain_relative_path(text)) unless_refused([&] { return installed_path(text); });
  if (const auto typed = unless_refused([&] { return decode_text(text); })) {
    require(is_utf8(*typed) && !contains(*typed, '\r'), "typed text is UTF-8 with LF endings");
  }
  unless_refused([&] { return expand_environment(text); });
}

void try_declarations(const std::string& text) {
  const std::optional<Manifest> manifest = unless_refused([&] { return parse_declarations(text); });
  if (!manifest) return;
  if (const auto written = declarations_text(*manifest)) {
    require(declarations_text(parse_declarations(*written)) == written, "written declarations read as themselves");
  }
}

}  // namespace

void fuzz(std::string_view input) {
  try_metadata(input);
  try_record(input);
  try_names(input);
  try_field_values(input);
  try_declarations(std::string(input));
}

}  // namespace truewheel
