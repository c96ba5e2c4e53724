#include "cli/parser/man_page.h"

#include <algorithm>

#include "base/text/text.h"
#include "cli/parser/filling.h"
#include "cli/parser/help_page.h"

namespace truewheel {
namespace {

/// roff would print these as typographers' marks, which cannot be searched for or pasted into a shell.
std::string roff_escaped(std::string_view text) {
  std::string escaped = replace_all(text, "\\", "\\e");
  for (const auto& [mark, name] :
       {std::pair{"-", "\\-"}, {"'", "\\(aq"}, {"\"", "\\(dq"}, {"^", "\\(ha"}, {"~", "\\(ti"}}) {
    escaped = replace_all(escaped, mark, name);
  }
  return escaped;
}

/// A line that starts with a full stop would be a request.
std::string roff_line(const std::string& escaped) {
  return (escaped.starts_with('.') ? "\\&" : "") + escaped + "\n";
}

/// What the help puts between backticks is bold.
std::string roff_prose(std::string_view prose) {
  std::string marked;
  bool is_bold = false;
  for (const char letter : roff_escaped(prose)) {
    if (letter == '`') {
      is_bold = !is_bold;
      marked += is_bold ? "\\fB" : "\\fR";
    } else {
      marked += letter;
    }
  }
  std::string text;
  for (const std::string& line : fill_lines(split(marked, ' '), 78)) text += roff_line(line);
  return text;
}

std::string roff_usage(const HelpPage& page) {
  return roff_prose(fmt::format("`{}` {}", page.name, join(page.usage, " ")));
}

std::string roff_paragraphs(const HelpPage& page) {
  std::vector<std::string> paragraphs;
  std::ranges::transform(page.paragraphs, std::back_inserter(paragraphs), roff_prose);
  return join(paragraphs, ".PP\n");
}

std::string roff_entries(const HelpSection& section) {
  std::string text;
  for (const HelpEntry& entry : section.entries) {
    text += fmt::format(".TP\n\\fB{}\\fR\n{}", roff_escaped(entry.term), roff_prose(entry.text));
    if (!entry.notes.empty()) text += ".br\n" + roff_prose(join(entry.notes, " "));
  }
  return text;
}

std::string roff_examples(const HelpPage& page) {
  std::string text = ".EX\n";
  for (const std::string& line : page.examples) text += roff_line(roff_escaped(line));
  return text + ".EE\n";
}

std::string roff_heading(std::string_view title) {
  return fmt::format(".SH \"{}\"\n", roff_escaped(uppercase(title)));
}

/// The root's page gives the sections that every man page has.
std::string roff_opening(const HelpPage& page) {
  std::string summary = lowercase(page.summary.substr(0, 1)) + page.summary.substr(1);
  summary.pop_back();  // Its full stop.
  std::string text = fmt::format(".SH NAME\ntruewheel, repair_wheel \\- {}\n.SH SYNOPSIS\n{}.SH DESCRIPTION\n{}",
                                 roff_escaped(summary), roff_usage(page), roff_paragraphs(page));
  for (const HelpSection& section : page.sections) text += roff_heading(section.title) + roff_entries(section);
  return text + ".SH EXAMPLES\n" + roff_examples(page);
}

std::string roff_command(const HelpPage& page) {
  std::string text =
      roff_heading(page.name) + roff_prose(page.summary) + ".PP\n" + roff_usage(page) + ".PP\n" + roff_paragraphs(page);
  for (const HelpSection& section : page.sections) {
    if (section.title == common_options_title) continue;
    text += fmt::format(".SS \"{}\"\n{}", roff_escaped(section.title), roff_entries(section));
  }
  return text + ".SS Examples\n" + roff_examples(page);
}

}  // namespace

std::string man_page(const Command& root) {
  // No hyphenation, and no stretched lines: the text is full of flags and paths. groff goes back to HY and AD after
  // each example.
  std::string text = ".TH TRUEWHEEL 1 \"\" \"truewheel " TRUEWHEEL_VERSION "\"\n.nr HY 0\n.ds AD l\n.nh\n.ad l\n";
  for (const std::vector<const Command*>& path : command_paths(root)) {
    text += path.size() == 1 ? roff_opening(help_page(path)) : roff_command(help_page(path));
  }
  return text;
}

}  // namespace truewheel
