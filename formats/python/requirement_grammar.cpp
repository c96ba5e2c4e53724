//   requirement = name [ "[" names "]" ] ( "@" url | versions | "(" versions ")" ) [ ";" marker ]
//   marker      = test { ( "and" | "or" ) test }
//   test        = "(" marker ")" | operand comparison operand
//
// Spaces and tabs may stand between any two parts. A line break may not, so a folded field is no requirement.
#include "formats/python/requirement_grammar.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "formats/python/requirement.h"
#include "formats/python/version.h"

namespace truewheel {
namespace {

constexpr std::string_view version_variables[] = {"python_version", "python_full_version", "implementation_version",
                                                  "platform_release"};
constexpr std::string_view text_variables[] = {"os_name",
                                               "os.name",
                                               "sys_platform",
                                               "sys.platform",
                                               "platform_system",
                                               "platform_version",
                                               "platform.version",
                                               "platform_machine",
                                               "platform.machine",
                                               "platform_python_implementation",
                                               "platform.python_implementation",
                                               "python_implementation",
                                               "implementation_name",
                                               "extra"};
constexpr std::string_view lock_file_variables[] = {"extras", "dependency_groups"};

class RequirementChecker {
 public:
  RequirementChecker(std::string_view text, RequirementReader reader)
      : rest_(text), for_installers_(reader == RequirementReader::installers) {}

  void check() {
    if (rest_.find_first_of("\r\n") != std::string_view::npos) fail("it must be on one line");
    check_name("the name of a distribution");
    if (take("[") && !take("]")) {
      do {
        check_name("the name of an extra");
      } while (take(","));
      expect("]");
    }
    if (take("@")) {
      check_url();
    } else {
      check_versions();
    }
    if (take(";")) check_marker();
    skip_space();
    if (!rest_.empty()) expected("the end");
  }

 private:
  struct Operand {
    std::string_view text;
    bool is_variable;
  };

  [[noreturn]] void expected(std::string_view what) const {
    if (rest_.empty()) fail("{} is missing at its end", what);
    fail("{} is expected at `{}`", what, rest_);
  }

  std::string_view take_up_to(size_t end) {
    const std::string_view taken = rest_.substr(0, end);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_space() { take_up_to(rest_.find_first_not_of(" \t")); }

  bool take(std::string_view mark) {
    skip_space();
    return rest_.starts_with(mark) && !take_up_to(mark.size()).empty();
  }

  void expect(std::string_view mark) {
    if (!take(mark)) expected(fmt::format("`{}`", mark));
  }

  std::string_view next_word() {
    skip_space();
    return rest_.substr(0, rest_.find_first_not_of(name_letters));
  }

  bool take_word(std::string_view word) { return next_word() == word && take(word); }

  void check_name(std::string_view what) {
    const std::string_view name = next_word();
    // `packaging` alone lets a name end in `_`.
    const std::string ending = !for_installers_ && name.ends_with('_') ? "x" : "";
    if (!is_valid_name(std::string(name) + ending)) expected(what);
    take(name);
  }

  void check_url() {
    skip_space();
    const std::string_view url = take_up_to(rest_.find_first_of(" \t"));
    if (url.empty()) expected("a URL");
    // uv has no folder to take a relative path from.
    const auto leads = [&](std::string_view start) { return lowercase(url).starts_with(start); };
    constexpr std::string_view starts[] = {"/", "${", "file:", "http:", "https:", "git+"};
    if (for_installers_ && std::ranges::none_of(starts, leads)) fail("`{}` is not a URL that uv can fetch", url);
  }

  void check_versions() {
    const bool enclosed = take("(");
    const std::string_view text = trim(take_up_to(rest_.find_first_of(";)")));
    if (enclosed) expect(")");
    if (text.empty() && !(enclosed && for_installers_)) return;
    for (const std::string& clause : split(text.substr(0, text.size() - (text.ends_with(',') ? 1 : 0)), ',')) {
      if (trim(clause).empty()) fail("a version is missing");
      if (!is_specifier(clause)) fail("`{}` is not a version specifier, such as `>=2.1`", trim(clause));
    }
    if (for_installers_ && !text.empty() && !uv_reads_specifier(text)) fail("uv cannot read the versions `{}`", text);
  }

  Operand take_operand() {
    const std::string_view word = next_word();
    if (contains(lock_file_variables, word) && for_installers_) fail("`{}` has a value only in a lock file", word);
    if (contains(version_variables, word) || contains(text_variables, word) || contains(lock_file_variables, word)) {
      return {take_up_to(word.size()), true};
    }
    const size_t close = rest_.starts_with('"') || rest_.starts_with('\'') ? rest_.find(rest_[0], 1) : rest_.npos;
    if (close == std::string_view::npos) expected("a marker's variable or a quoted text");
    return {take_up_to(close + 1).substr(1, close - 1), false};
  }

  std::string_view take_comparison() {
    for (const std::string_view comparison : {"===", "==", "~=", "!=", "<=", ">=", "<", ">"}) {
      if (take(comparison)) return comparison;
    }
    take_word("not");
    if (!take_word("in")) expected("a comparison");
    return "in";
  }

  void check_test() {
    const Operand left = take_operand();
    const std::string_view comparison = take_comparison();
    const Operand right = take_operand();
    if (!for_installers_) return;
    if (!left.is_variable && !right.is_variable) fail("pip cannot evaluate a comparison of two quoted texts");
    if (comparison == "===") fail("uv does not know `===` in a marker");
    const bool has_versions = contains(version_variables, left.is_variable ? left.text : right.text) &&
                              (right.is_variable || is_specifier("~=" + std::string(right.text)));
    if (comparison == "~=" && !has_versions) fail("pip evaluates `~=` only between versions such as `3.9`");
  }

  void check_marker() {
    constexpr size_t deepest = 200;  // As in `packaging`.
    size_t depth = 0;
    do {
      while (take("(")) {
        if (++depth > deepest) fail("its parentheses are over the limit of {} levels", deepest);
      }
      check_test();
      while (depth > 0 && take(")")) --depth;
    } while (take_word("and") || take_word("or"));
    if (depth > 0) expected("`)`");
  }

  std::string_view rest_;
  bool for_installers_;
};

}  // namespace

std::optional<std::string> requirement_defect(std::string_view text, RequirementReader reader) {
  try {
    RequirementChecker(text, reader).check();
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace truewheel
