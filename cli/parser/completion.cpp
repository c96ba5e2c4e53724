// The scripts are made from the command table, so they cannot fall behind it. Each works out which command the words
// so far name, as a path such as "truewheel index fetch", and looks up what may follow.
#include "cli/parser/completion.h"

#include <algorithm>

#include "base/text/text.h"

namespace truewheel {
namespace {

struct Page {
  std::string path;
  const Command* command;
  std::vector<Option> flags;
  std::vector<std::string> choices;  // Of its positional arguments.
};

Page completion_page(CommandPath path) {
  Page page{full_command_name(path), path.back(), {common_options.begin(), common_options.end()}};
  for (const Option& option : page.command->options) {
    if (option.positional()) {
      std::ranges::copy(option.choices(), std::back_inserter(page.choices));
    } else {
      page.flags.push_back(option);
    }
  }
  return page;
}

/// A menu of completions has one line for each.
std::string_view first_sentence(std::string_view help) {
  return help.substr(0, std::min(help.find(". "), help.size() - 1));
}

std::string sh_quoted(std::string_view text) {
  return "'" + replace_all(text, "'", "'\\''") + "'";
}

std::string fish_quoted(std::string_view text) {
  return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
}

std::string bash_script(const std::vector<Page>& pages) {
  std::vector<std::string> paths;
  std::string values;
  std::string words;
  for (const Page& page : pages) {
    paths.push_back(sh_quoted(page.path));
    std::vector<std::string> flags;
    for (const Option& flag : page.flags) {
      std::vector<std::string> patterns;
      for (const std::string& name : split(flag.names, ',')) {
        flags.push_back(name);
        patterns.push_back(sh_quoted(page.path + " " + name));
      }
      if (flag.value.empty()) continue;
      values +=
          fmt::format("    {}) words={} flags= ;;\n", join(patterns, " | "), sh_quoted(join(flag.choices(), " ")));
    }
    std::vector<std::string> next = page.choices;
    for (const Command& subcommand : page.command->subcommands) next.push_back(subcommand.name);
    words += fmt::format("    {}) words={} flags={} ;;\n", paths.back(), sh_quoted(join(next, " ")),
                         sh_quoted(join(flags, " ")));
  }
  return fmt::format(R"sh(_truewheel() {{
  local path=truewheel current=$2 previous=$3 word words flags
  [[ ${{1##*/}} != repair_wheel ]] || path='truewheel repair_wheel'
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$path $word" in
      {}) path+=" $word" ;;
    esac
  done
  # bash splits --flag=value into three words.
  [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD-2]}}
  [[ $current != = ]] || current=
  case $path in
{}  esac
  case "$path $previous" in
{}  esac
  [[ $current != -* ]] || words=$flags
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  # Where no fixed word belongs, a file does.
  [[ $words ]] || compopt -o default 2>/dev/null
  return 0
}}
complete -F _truewheel truewheel repair_wheel
)sh",
                     join(paths, " | "), words, values);
}

std::string zsh_flag(const Option& flag, const std::string& name) {
  std::string help = replace_all(first_sentence(flag.help), "\\", "\\\\");
  for (const std::string special : {"[", "]", ":"}) help = replace_all(help, special, "\\" + special);
  const std::string_view repeats = flag.details.repeatable ? "*" : "";
  if (flag.value.empty()) return sh_quoted(fmt::format("{}{}[{}]", repeats, name, help));
  const std::string files = flag.value == "DIR" ? "_files -/" : "_files";
  return sh_quoted(fmt::format("{}{}{}[{}]:{}:{}", repeats, name, name.starts_with("--") ? "=" : "+", help,
                               replace_all(flag.value, ":", "\\:"),
                               flag.choices().empty() ? files : "(" + join(flag.choices(), " ") + ")"));
}

std::string zsh_script(const std::vector<Page>& pages) {
  std::string cases;
  for (const Page& page : pages) {
    std::vector<std::string> specifications;
    for (const Option& flag : page.flags) {
      for (const std::string& name : split(flag.names, ',')) specifications.push_back(zsh_flag(flag, name));
    }
    std::vector<std::string> commands;
    commands.reserve(page.command->subcommands.size());
    for (const Command& each : page.command->subcommands) commands.push_back(sh_quoted(each.name + ":" + each.summary));
    if (!commands.empty()) {
      specifications.emplace_back("'1:command:{_describe command commands}' '*::argument:->deeper'");
    } else {
      specifications.push_back(
          sh_quoted("*:argument:" + (page.choices.empty() ? "_files" : "(" + join(page.choices, " ") + ")")));
    }
    cases += fmt::format("    {})\n      commands=({})\n      _arguments {} && return ;;\n", sh_quoted(page.path),
                         join(commands, " "), join(specifications, " \\\n        "));
  }
  return fmt::format(R"sh(#compdef truewheel repair_wheel
_truewheel_page() {{
  local context state state_descr line commands
  local -A opt_args
  case $1 in
{}  esac
  [[ $state == deeper ]] && _truewheel_page "$1 $words[1]"
}}
_truewheel() {{
  if [[ $service == repair_wheel ]]; then _truewheel_page 'truewheel repair_wheel'; else _truewheel_page truewheel; fi
}}
# Saved in $fpath, this file is itself the function; otherwise it is being sourced.
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _truewheel; else compdef _truewheel truewheel repair_wheel; fi
)sh",
                     cases);
}

std::string fish_rules(const Page& page, const std::string& start) {
  std::string rules;
  for (const Command& subcommand : page.command->subcommands) {
    rules += fmt::format("{} -f -a {} -d {}\n", start, subcommand.name, fish_quoted(subcommand.summary));
  }
  if (!page.choices.empty()) rules += fmt::format("{} -f -a {}\n", start, fish_quoted(join(page.choices, " ")));
  for (const Option& flag : page.flags) {
    rules += start;
    for (const std::string& name : split(flag.names, ',')) {
      rules += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    if (!flag.value.empty()) {
      rules += flag.choices().empty() ? " -r -F" : " -x -a " + fish_quoted(join(flag.choices(), " "));
    }
    rules += " -d " + fish_quoted(first_sentence(flag.help)) + "\n";
  }
  return rules;
}

std::string fish_script(const std::vector<Page>& pages) {
  std::vector<std::string> paths;
  std::string rules;
  for (const Page& page : pages) {
    paths.push_back(fish_quoted(page.path));
    rules += fish_rules(page, fmt::format("complete -c truewheel -n \"__truewheel_at {}\"", paths.back()));
    if (page.command->name == "repair_wheel") rules += fish_rules(page, "complete -c repair_wheel");
  }
  return fmt::format(R"sh(function __truewheel_at
    set -l path truewheel
    for word in (commandline -opc)[2..-1]
        contains -- "$path $word" {}; and set path "$path $word"
    end
    test "$path" = "$argv[1]"
end
{})sh",
                     join(paths, " "), rules);
}

}  // namespace

std::string completion_script(const Command& root, Shell shell) {
  std::vector<Page> pages;
  std::ranges::transform(command_paths(root), std::back_inserter(pages), completion_page);
  if (shell == Shell::bash) return bash_script(pages);
  return shell == Shell::zsh ? zsh_script(pages) : fish_script(pages);
}

}  // namespace truewheel
