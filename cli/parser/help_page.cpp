#include "cli/parser/help_page.h"

#include <algorithm>

#include "base/text/text.h"
#include "cli/parser/filling.h"

namespace truewheel {
namespace {

/// The man page indents examples by 7 columns, and a continued line gains 4.
constexpr size_t example_width = 64;

std::string usage_of(const Option& option) {
  if (!option.positional()) return fmt::format("{} {}", option.key(), option.value);
  const std::string text =
      (option.details.follows_dashes ? "-- " : "") + option.key() + (option.details.repeatable ? "..." : "");
  return option.details.required ? text : "[" + text + "]";
}

std::vector<std::string> usage_of(const Command& command) {
  std::vector<std::string> pieces{command.subcommands.empty() ? "[OPTIONS]" : "COMMAND ..."};
  for (const Option& option : command.options) {
    if (!option.positional() && option.details.required) pieces.push_back(usage_of(option));
  }
  for (const Option& option : command.options) {
    if (option.positional()) pieces.push_back(usage_of(option));
  }
  return pieces;
}

std::vector<std::string> paragraphs_of(std::string_view description) {
  std::vector<std::string> paragraphs(1);
  for (const std::string_view line : split_lines(trim(description))) {
    if (trim(line).empty()) {
      paragraphs.emplace_back();
    } else {
      paragraphs.back().append(paragraphs.back().empty() ? "" : " ").append(trim(line));
    }
  }
  return paragraphs;
}

HelpEntry entry_of(const Option& option) {
  HelpEntry entry{.term = replace_all(option.names, ",", ", "), .text = std::string(option.help)};
  if (!option.value.empty()) entry.term += fmt::format(" {}", option.value);
  const OptionDetails& details = option.details;
  if (!details.choices.empty()) entry.notes.push_back(fmt::format("[values: {}]", join(option.choices(), ", ")));
  if (!details.by_default.empty()) entry.notes.push_back(fmt::format("[default: {}]", details.by_default));
  if (!details.variable.empty()) entry.notes.push_back(fmt::format("[env: {}]", details.variable));
  if (option.positional()) return entry;  // The usage line tells the rest.
  if (details.required) entry.notes.emplace_back("[required]");
  if (details.repeatable) entry.notes.emplace_back("[repeatable]");
  return entry;
}

HelpSection& section_titled(HelpPage& page, std::string_view title) {
  const auto found = std::ranges::find(page.sections, title, &HelpSection::title);
  return found != page.sections.end() ? *found : page.sections.emplace_back(HelpSection{.title = std::string(title)});
}

void add_options(const Command& command, HelpPage& page) {
  for (const Option& option : command.options) {
    if (option.positional()) section_titled(page, "Arguments").entries.push_back(entry_of(option));
  }
  for (const Option& option : command.options) {
    if (!option.positional()) section_titled(page, option.heading).entries.push_back(entry_of(option));
  }
  HelpSection& common = section_titled(page, common_options_title);
  common.has_short_entries = true;
  for (const Option& option : common_options) common.entries.push_back(entry_of(option));
}

/// Names the variables that only commands below `command` explain, so that the first page has them all.
void refer_to_variables(const Command& command, const std::string& name, const Command& root, HelpPage& page) {
  for (const Command& subcommand : command.subcommands) {
    std::vector<std::string_view> names;
    for (const Definition& variable : subcommand.variables) {
      if (!contains(root.variables, variable)) names.push_back(variable.term);
    }
    const std::string full_name = name + " " + subcommand.name;
    if (!names.empty()) {
      section_titled(page, "Environment").entries.push_back({join(names, ", "), "See `" + full_name + " --help`."});
    }
    refer_to_variables(subcommand, full_name, root, page);
  }
}

void add_definitions(const std::vector<Definition>& definitions, std::string_view title, HelpPage& page) {
  for (const auto& [term, meaning] : definitions) {
    section_titled(page, title).entries.push_back({std::string(term), std::string(meaning)});
  }
}

/// A flag stays on one line with the word after it, which is usually its value.
std::vector<std::string> example_lines(std::string_view command) {
  std::vector<std::string> pieces;
  bool follows_flag = false;
  for (const std::string& word : words_outside(command, '\'')) {
    if (follows_flag && !word.starts_with('-')) {
      pieces.back() += " " + word;
    } else {
      pieces.push_back(word);
    }
    follows_flag = word.starts_with('-');
  }
  std::vector<std::string> lines = fill_lines(pieces, example_width);
  for (size_t i = 1; i < lines.size(); ++i) {
    lines[i - 1] += " \\";
    lines[i].insert(0, "    ");
  }
  return lines;
}

void add_examples(const Command& command, HelpPage& page) {
  for (const Example& example : command.examples) {
    if (!page.examples.empty()) page.examples.emplace_back();
    for (const std::string& line : fill_lines(words_outside(example.purpose, '`'), example_width)) {
      page.examples.push_back("# " + line);
    }
    std::ranges::move(example_lines(example.command), std::back_inserter(page.examples));
  }
}

}  // namespace

HelpPage help_page(CommandPath path) {
  const Command& command = *path.back();
  HelpPage page{.name = full_command_name(path),
                .summary = command.summary,
                .usage = usage_of(command),
                .paragraphs = paragraphs_of(command.description)};
  if (!command.subcommands.empty()) {
    HelpSection& commands = section_titled(page, "Commands");
    commands.has_short_entries = true;
    for (const Command& each : command.subcommands) commands.entries.push_back({each.name, each.summary});
  }
  add_options(command, page);
  add_definitions(command.variables, "Environment", page);
  if (path.size() == 1) refer_to_variables(command, command.name, command, page);
  if (!command.exit_statuses.empty()) section_titled(page, "Exit status").has_short_entries = true;
  add_definitions(command.exit_statuses, "Exit status", page);
  add_examples(command, page);
  return page;
}

}  // namespace truewheel
