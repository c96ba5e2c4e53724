// https://docs.docker.com/reference/dockerfile/#arg
#include "remote/index/dockerfile.h"

#include <utility>
#include <vector>

#include "base/errors/error.h"
#include "base/text/spelling.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

constexpr size_t max_value_size = 64 * 1024;
constexpr size_t max_arguments = 1000;
constexpr int max_nesting = 16;

/// Divides at spaces outside quotes. The words keep their quotes and backslashes.
std::vector<std::string> words_of(std::string_view instruction) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (size_t i = 0; i < instruction.size(); ++i) {
    const char c = instruction[i];
    if (quote == 0 && (c == ' ' || c == '\t')) {
      if (!words.back().empty()) words.emplace_back();
      continue;
    }
    words.back() += c;
    if (c == '\\' && quote != '\'' && i + 1 < instruction.size()) words.back() += instruction[++i];
    if ((c == '"' || c == '\'') && (quote == 0 || quote == c)) quote = quote == 0 ? c : '\0';
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

/// The word that ends the here-document which `word` opens (`<<EOF`, `<<-"EOF"`), or "".
std::string here_document_end(const std::string& word) {
  if (!word.starts_with("<<") || word.starts_with("<<<")) return "";
  return join(split_list(word.substr(word.starts_with("<<-") ? 3 : 2), "\"'"), "");
}

/// Each instruction as words, with continued lines joined, and without comments or here-documents.
std::vector<std::vector<std::string>> instructions_of(std::string_view dockerfile) {
  std::vector<std::vector<std::string>> instructions;
  std::string pending;
  std::string awaited;
  const std::string ended = std::string(dockerfile) + "\n .";  // Completes a last line that is continued.
  for (const std::string_view line : split_lines(ended)) {
    const std::string_view trimmed = trim(line);
    if (!awaited.empty()) {
      if (trimmed == awaited) awaited.clear();
    } else if (trimmed.ends_with('\\') && !trimmed.starts_with('#')) {
      pending += line.substr(0, line.rfind('\\'));
    } else if (!trimmed.empty() && !trimmed.starts_with('#')) {
      instructions.push_back(words_of(std::exchange(pending, "") + std::string(line)));
      for (const std::string& word : instructions.back()) {
        if (std::string end = here_document_end(word); !end.empty()) awaited = std::move(end);
      }
    }
  }
  return instructions;
}

void check_size(const std::string& value) {
  if (value.size() > max_value_size) fail("a value is longer than the limit of {} bytes", max_value_size);
}

}  // namespace

BuildArguments::BuildArguments(std::string_view dockerfile, const std::map<std::string, std::string>& overrides) {
  for (const auto& [name, value] : overrides) arguments_[name] = {.value = value};
  size_t count = 0;
  for (const std::vector<std::string>& words : instructions_of(dockerfile)) {
    if (words.empty() || lowercase(words.front()) != "arg") continue;
    for (size_t i = 1; i < words.size(); ++i) {
      const size_t equals = words[i].find('=');
      const std::string name = words[i].substr(0, equals);
      if (++count > max_arguments) fail("the Dockerfile has more than the limit of {} arguments", max_arguments);
      if (equals != std::string::npos && !overrides.contains(name)) declare(name, words[i].substr(equals + 1));
    }
  }
}

void BuildArguments::declare(const std::string& name, std::string_view word) {
  Argument argument;
  try {
    argument.value = evaluate(word);
  } catch (const Error& error) {
    argument.problem = error.what();
  }
  const auto [known, is_new] = arguments_.emplace(name, argument);
  if (is_new || !known->second.problem.empty()) return;
  if (argument.problem.empty() && argument.value != known->second.value) {
    argument.problem = fmt::format("`{0}` has two defaults, `{1}` and `{2}`; choose with `--build-arg {0}=VALUE`", name,
                                   known->second.value, argument.value);
  }
  known->second = argument;
}

std::string BuildArguments::evaluate(std::string_view word) const {
  std::string value;
  char quote = 0;
  while (!word.empty()) {
    const char c = word.front();
    if (c == '$' && quote != '\'') {
      value += take_variable(word, variables());
      check_size(value);
      continue;
    }
    const bool escape = c == '\\' && quote != '\'' && word.size() > 1;
    if ((c == '"' || c == '\'') && (quote == 0 || quote == c)) {
      quote = quote == 0 ? c : '\0';
    } else {
      value += word[escape ? 1 : 0];
    }
    word.remove_prefix(escape ? 2 : 1);
  }
  if (quote != 0) fail("a quote in the Dockerfile is not closed");
  return value;
}

Variables BuildArguments::variables() const {
  const auto value_of = [this](const std::string& name) -> std::optional<std::string> {
    const auto found = arguments_.find(name);
    if (found == arguments_.end()) return std::nullopt;
    if (!found->second.problem.empty()) throw Error(found->second.problem);
    return found->second.value;
  };
  const auto unset_message = [this](const std::string& name) {
    std::vector<std::string> names;
    names.reserve(arguments_.size());
    for (const auto& [known, argument] : arguments_) names.push_back(known);
    return fmt::format("`{0}` has no default in a `--dockerfile` and no `--build-arg {0}=VALUE`{1}", name,
                       did_you_mean(name, names));
  };
  return {VariableSyntax::dockerfile, max_nesting, max_value_size, value_of, unset_message};
}

std::string BuildArguments::expand(std::string_view text) const {
  return expand_variables(text, variables());
}

}  // namespace truewheel
