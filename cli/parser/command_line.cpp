#include "cli/parser/command_line.h"

#include <CLI/CLI.hpp>

#include "base/log/log.h"
#include "base/system/environment.h"
#include "base/text/spelling.h"
#include "base/text/text.h"
#include "cli/parser/help_text.h"

namespace truewheel {
namespace {

/// `path` leads from this command to the one that was typed. Of the others, the parser needs only the names.
void describe_to_parser(CommandPath path, CLI::App& app) {
  const Command& command = *path.front();
  app.set_help_flag(std::string(common_flag::help.names));
  app.add_flag_callback(std::string(common_flag::verbose.names), [] { set_verbose(true); });
  app.set_version_flag(std::string(common_flag::version.names), "truewheel " TRUEWHEEL_VERSION);
  for (const Option& option : command.options) {
    if (!option.positional() && option.value.empty()) {
      app.add_flag(std::string(option.names))->disable_flag_override();
      continue;
    }
    CLI::Option* parsed = app.add_option(std::string(option.names))->type_name(std::string(option.value));
    if (option.positional() && option.details.repeatable) parsed->expected(1, -1)->allow_extra_args();
    if (!option.positional()) parsed->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (option.details.variable.empty()) parsed->required(option.details.required);
  }
  for (const Command& subcommand : command.subcommands) {
    CLI::App& inner = *app.add_subcommand(subcommand.name);
    if (path.size() > 1 && path[1] == &subcommand) describe_to_parser(path.subspan(1), inner);
  }
  app.require_subcommand(0, command.subcommands.empty() ? 0 : 1);
}

/// The flag that `typed` is, or is a unique prefix of, as with Python's argparse.
std::string full_flag_name(const Command& command, const std::string& typed) {
  std::vector<std::string> known;
  std::ranges::transform(common_options, std::back_inserter(known), &Option::key);
  for (const Option& option : command.options) {
    for (const std::string& name : split(option.names, ',')) known.push_back(name);
  }
  if (contains(known, typed)) return typed;
  std::vector<std::string> matches;
  std::ranges::copy_if(known, std::back_inserter(matches), [&](const auto& name) { return name.starts_with(typed); });
  if (matches.empty()) refuse("`{}` has no option `{}`{}", command.name, typed, did_you_mean(typed, known));
  std::vector<std::string> older = matches;
  for (const Option& option : command.options) {
    if (option.details.yields_abbreviations) std::erase(older, option.key());
  }
  if (older.size() == 1) return older.front();
  if (matches.size() > 1) refuse("`{}` could mean {}", typed, join_quoted(matches));
  return matches.front();
}

/// Follows subcommand names, spelling out the flags on the way. Returns the names from the root down.
std::vector<const Command*> spell_out(const Command& root, std::vector<std::string>& words) {
  std::vector<const Command*> path{&root};
  for (size_t i = 0; i < words.size(); ++i) {
    const Command& command = *path.back();
    if (words[i] == "--") {
      if (!command.run && i + 1 < words.size()) refuse("`{}` needs the name of a command before `--`", command.name);
      break;
    }
    if (!words[i].starts_with('-') && !command.subcommands.empty()) {
      const auto found = std::ranges::find(command.subcommands, words[i], &Command::name);
      std::vector<std::string> names;
      std::ranges::transform(command.subcommands, std::back_inserter(names), &Command::name);
      if (found == command.subcommands.end()) {
        refuse("`{}` has no command `{}`{}", command.name, words[i], did_you_mean(words[i], names));
      }
      path.push_back(&*found);
      continue;
    }
    std::string flag = words[i];
    if (flag.starts_with("--")) {
      const size_t equals = std::min(flag.find('='), flag.size());
      const std::string attached = flag.substr(equals);
      flag = full_flag_name(command, flag.substr(0, equals));
      words[i] = flag + (attached == "=" ? "" : attached);
      if (attached == "=") words.insert(words.begin() + static_cast<ptrdiff_t>(i) + 1, "");
      if (attached.size() > 1) continue;
    }
    const auto takes_value = [&](const Option& option) {
      return !option.positional() && !option.value.empty() && contains(split(option.names, ','), flag);
    };
    if (std::ranges::any_of(command.options, takes_value)) ++i;
  }
  return path;
}

std::vector<std::string> given_values(const Option& option, const CLI::App& app) {
  std::vector<std::string> values = app.get_option(option.key())->results();
  std::string origin = option.key();
  if (const auto inherited = environment_variable(std::string(option.details.variable)); inherited && values.empty()) {
    values.push_back(*inherited);
    origin = option.details.variable;
  }
  if (option.details.required && values.empty()) refuse("`{}` is required", option.key());
  if (option.choices().empty()) return values;
  for (std::string& value : values) {
    const std::string choice = lowercase(trim(value));
    if (!contains(option.choices(), choice)) {
      refuse("`{}` must be one of {}, not `{}`", origin, join_quoted(option.choices()), value);
    }
    value = choice;
  }
  return values;
}

/// Removes `--` and what follows it, if the command runs those words.
std::optional<std::vector<std::string>> take_trailing_command(const Command& command, std::vector<std::string>& words) {
  const auto dashes = std::ranges::find(words, "--");
  const auto is_trailing = [](const Option& option) { return option.details.follows_dashes; };
  if (dashes == words.end() || std::ranges::none_of(command.options, is_trailing)) return std::nullopt;
  std::vector<std::string> trailing(dashes + 1, words.end());
  if (trailing.empty()) refuse("a command must follow `--`");
  words.erase(dashes, words.end());
  return trailing;
}

}  // namespace

ExitStatus run_command_line(const Command& root, std::vector<std::string> words) {
  CLI::App app("", root.name);
  const std::vector<const Command*> path = spell_out(root, words);
  describe_to_parser(path, app);
  const Command& command = *path.back();
  const std::optional<std::vector<std::string>> trailing = take_trailing_command(command, words);
  const CLI::App* parsed = &app;
  for (size_t i = 1; i < path.size(); ++i) parsed = parsed->get_subcommand(path[i]->name);
  try {
    std::ranges::reverse(words);  // CLI11 takes them from the back.
    app.parse(words);
    if (!command.run) throw CLI::CallForHelp();
  } catch (const CLI::CallForHelp&) {
    print_data(help_text(path));
    return ExitStatus::done;
  } catch (const CLI::CallForVersion& version) {
    print_data(fmt::format("{}\n", version.what()));
    return ExitStatus::done;
  } catch (const CLI::ParseError& error) {
    refuse("{}\nSee `{} --help`.", error.what(), full_command_name(path));
  }
  std::map<std::string, std::vector<std::string>> given;
  for (const Option& option : command.options) {
    std::vector<std::string>& values = given[option.key()] = given_values(option, *parsed);
    if (!option.details.follows_dashes) continue;
    if (!values.empty()) refuse("`{}` was not expected; a command to run must follow `--`", values.front());
    values = trailing.value_or(values);
  }
  return command.run(Arguments(std::move(given)));
}

}  // namespace truewheel
