// What is said about one command, before it is laid out for a terminal or as a man page.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/parser/command.h"

namespace truewheel {

struct HelpEntry {
  std::string term;
  std::string text;
  std::vector<std::string> notes;  // Such as "[default: 4]".
};

struct HelpSection {
  std::string title;
  std::vector<HelpEntry> entries;
  bool has_short_entries = false;  // Each text can stand beside its term.
};

struct HelpPage {
  std::string name;  // "truewheel index fetch"
  std::string summary;
  std::vector<std::string> usage;  // What follows the name, in pieces that no line break may part.
  std::vector<std::string> paragraphs;
  std::vector<HelpSection> sections;
  std::vector<std::string> examples;  // Lines for a shell, narrow enough to be indented.
};

/// The title of the section on `common_options`, which every page has.
inline constexpr std::string_view common_options_title = "Common options";

HelpPage help_page(CommandPath path);

}  // namespace truewheel
