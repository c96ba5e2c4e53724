#include "formats/python/core_metadata.h"

#include <algorithm>
#include <set>

#include "base/errors/error.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/internet/content_type.h"
#include "formats/python/entry_points.h"
#include "formats/python/requirement.h"
#include "formats/python/requirement_grammar.h"
#include "formats/python/version.h"
#include "formats/spdx/licence_expression.h"

namespace truewheel {
namespace {

constexpr std::string_view metadata_formats[] = {"1.0", "1.1", "1.2", "2.1", "2.2", "2.3", "2.4", "2.5", "2.6"};
constexpr std::string_view required_fields[] = {"Metadata-Version", "Name", "Version"};

struct FieldRule {
  enum class Use { once, many };

  std::string_view name;
  std::string_view since;
  Use use = Use::once;
  void (*check)(const std::string& value) = nullptr;  // Fails with the cause.
};

const FieldRule* rule_of_field(std::string_view name);

void check_format_field(const std::string& value) {
  if (!contains(metadata_formats, value)) fail("the formats are {}", join(metadata_formats, ", "));
}

void check_name_field(const std::string& value) {
  if (!is_valid_name(value)) fail("a name has letters and digits, with `.`, `_` or `-` only between them");
}

void check_version_field(const std::string& value) {
  if (!parse_version(value)) fail("it is not a version such as `1.0rc1`");
}

void check_summary_field(const std::string& value) {
  for (const char* line_break : {"\n", "\r", "\v", "\f", "\x1c", "\x1d", "\x1e", "\u0085", "\u2028", "\u2029"}) {
    if (has_text(value, line_break)) fail("it must be one line");
  }
}

void check_content_type_field(const std::string& value) {
  constexpr std::string_view types[] = {"text/plain", "text/x-rst", "text/markdown"};
  std::optional<ContentType> content = parse_content_type(value);
  if (!content) fail("it does not have the form `type; name=value`");
  if (!contains(types, content->type)) fail("the types are {}", join(types, ", "));
  content->parameters.insert({{"charset", "UTF-8"}, {"variant", "GFM"}});  // The defaults.
  if (lowercase(content->parameters["charset"]) != "utf-8") fail("the charset must be UTF-8");
  const std::string& variant = content->parameters["variant"];
  if (content->type == "text/markdown" && variant != "GFM" && variant != "CommonMark") {
    fail("the variants are GFM and CommonMark");
  }
}

void check_dynamic_field(const std::string& value) {
  const FieldRule* rule = rule_of_field(value);
  if (rule == nullptr) fail("there is no such field");
  if (contains(required_fields, rule->name)) fail("that field cannot be dynamic");
}

void check_python_field(const std::string& value) {
  if (!is_specifier(value)) fail("it is not a version specifier, such as `>=3.9`");
}

void check_requirement_field(const std::string& value) {
  if (const auto defect = requirement_defect(value, RequirementReader::packaging)) fail("{}", *defect);
}

void check_expression_field(const std::string& value) {
  normal_licence_expression(value);
}

void check_licence_file_field(const std::string& value) {
  const bool has_drive = value.find(':') == 1;
  if (!is_plain_relative_path(value) || has_drive || has_text(value, "..") || has_text(value, "*")) {
    fail("it must be a plain relative path, without `..`, `./`, `\\` or `*`");
  }
}

void check_import_field(const std::string& value) {
  static const std::vector<std::string> keywords = split(
      "False None True and as assert async await break class continue def del elif else except finally for from global "
      "if import in is lambda nonlocal not or pass raise return try while with yield",
      ' ');
  const size_t semicolon = value.find(';');
  if (semicolon != std::string::npos && (trim(value.substr(semicolon + 1)) != "private" || !value.ends_with('e'))) {
    fail("only `private` may follow the `;`");
  }
  for (const std::string& part : split(trim(value.substr(0, semicolon)), '.')) {
    if (!is_word(part) || parse_unsigned(part.substr(0, 1)) || contains(keywords, part)) {
      fail("`{}` is not a name that Python can import", part);
    }
  }
}

const FieldRule* rule_of_field(std::string_view name) {
  using enum FieldRule::Use;
  static constexpr FieldRule rules[] = {
      {"Metadata-Version", "1.0", once, check_format_field},
      {"Name", "1.0", once, check_name_field},
      {"Version", "1.0", once, check_version_field},
      {"Platform", "1.0", many},
      {"Summary", "1.0", once, check_summary_field},
      {"Description", "1.0"},
      {"Keywords", "1.0"},
      {"Home-page", "1.0"},
      {"Author", "1.0"},
      {"Author-email", "1.0"},
      {"License", "1.0"},
      {"Supported-Platform", "1.1", many},
      {"Download-URL", "1.1"},
      {"Classifier", "1.1", many},
      {"Requires", "1.1", many},
      {"Provides", "1.1", many},
      {"Obsoletes", "1.1", many},
      {"Maintainer", "1.2"},
      {"Maintainer-email", "1.2"},
      {"Requires-Dist", "1.2", many, check_requirement_field},
      {"Requires-Python", "1.2", once, check_python_field},
      {"Requires-External", "1.2", many},
      {"Project-URL", "1.2", many},
      {"Provides-Dist", "1.2", many},
      {"Obsoletes-Dist", "1.2", many},
      {"Description-Content-Type", "2.1", once, check_content_type_field},
      {"Provides-Extra", "2.1", many, check_name_field},
      {"Dynamic", "2.2", many, check_dynamic_field},
      {"License-Expression", "2.4", once, check_expression_field},
      {"License-File", "2.4", many, check_licence_file_field},
      {"Import-Name", "2.5", many, check_import_field},
      {"Import-Namespace", "2.5", many, check_import_field},
  };
  const auto is_named = [wanted = lowercase(name)](const FieldRule& rule) { return lowercase(rule.name) == wanted; };
  const auto* found = std::ranges::find_if(rules, is_named);
  return found == std::end(rules) ? nullptr : found;
}

void check_field(const FieldRule& rule, const Metadata& metadata, const std::string& format, Problems& defects) {
  if (contains(metadata_formats, format) && compare_naturally(rule.since, format) > 0) {
    defects.add("`{}` needs `Metadata-Version` {} or later, and METADATA says {}", rule.name, rule.since, format);
  }
  const std::vector<std::string> values = metadata.exact_values(rule.name);
  if (rule.use == FieldRule::Use::once && values.size() > 1) defects.add("`{}` may be given only once", rule.name);
  // One empty `Import-Name` says that the project has none.
  if (rule.check == nullptr || (rule.name == "Import-Name" && values == std::vector<std::string>{""})) return;
  for (const std::string& value : values) {
    try {
      rule.check(value);
    } catch (const Error& error) {
      defects.add("`{}: {}` is invalid: {}", rule.name, value, error.what());
    }
  }
}

}  // namespace

std::vector<std::string> core_metadata_defects(const Metadata& metadata) {
  Problems defects;
  for (const std::string_view name : required_fields) {
    if (!metadata.value(name)) defects.add("METADATA has no `{}`", name);
  }
  if (metadata.value("Metadata-Version") && !has_text(metadata.text(), "Metadata-Version")) {
    defects.add("twine finds `Metadata-Version` only in that letter case");
  }
  const std::string format = metadata.value("Metadata-Version").value_or("");
  for (const std::string& name : metadata.names()) {
    const FieldRule* rule = rule_of_field(name);
    if (rule == nullptr) {
      defects.add("`{}` is not a field of METADATA", name);
    } else if (rule->name != "License-File" || has_licence_files(metadata)) {
      check_field(*rule, metadata, format, defects);
    }
  }
  if (metadata.value("Description") && !metadata.body().empty()) {
    defects.add("METADATA has a `Description` field, and another description after its fields");
  }
  std::set<std::string> labels;
  for (const std::string& value : metadata.exact_values("Project-URL")) {
    const std::string label = split_project_url(value).first;
    if (!labels.insert(label).second) defects.add("`Project-URL` has the label `{}` twice", label);
  }
  return defects.messages();
}

bool has_licence_files(const Metadata& metadata) {
  return compare_naturally(metadata.value("Metadata-Version").value_or(""), "2.4") >= 0;
}

std::pair<std::string, std::string> split_project_url(std::string_view value) {
  const size_t comma = value.find(',');
  return {std::string(trim(value.substr(0, comma))),
          std::string(comma == std::string_view::npos ? "" : trim(value.substr(comma + 1)))};
}

}  // namespace truewheel
