#include "cli/parser/help_text.h"

#include <algorithm>

#include "base/text/text.h"
#include "cli/parser/filling.h"
#include "cli/parser/help_page.h"

namespace truewheel {
namespace {

constexpr size_t help_columns = 80;

/// The first line starts with `lead`, and the others with as many spaces.
std::string hanging(const std::string& lead, const std::vector<std::string>& words) {
  if (words.empty()) return "";
  return lead + join(fill_lines(words, help_columns - lead.size()), "\n" + std::string(lead.size(), ' ')) + "\n";
}

std::string hanging(const std::string& lead, std::string_view prose) {
  return hanging(lead, words_outside(prose, '`'));
}

std::string section_text(const HelpSection& section) {
  size_t widest = 0;
  for (const HelpEntry& entry : section.entries) widest = std::max(widest, entry.term.size());
  std::string text = "\n" + section.title + ":\n";
  for (const HelpEntry& entry : section.entries) {
    if (section.has_short_entries) {
      text += hanging(fmt::format("  {:{}}  ", entry.term, widest), entry.text);
    } else {
      text += hanging("  ", entry.term) + hanging("      ", entry.text) + hanging("      ", entry.notes);
    }
  }
  return text;
}

}  // namespace

std::string help_text(CommandPath path) {
  const HelpPage page = help_page(path);
  std::string text = page.summary + "\n\n" + hanging("Usage: " + page.name + " ", page.usage);
  for (const std::string& paragraph : page.paragraphs) text += "\n" + hanging("", paragraph);
  for (const HelpSection& section : page.sections) text += section_text(section);
  text += "\nExamples:\n";
  for (const std::string& line : page.examples) text += line.empty() ? "\n" : "  " + line + "\n";
  return text;
}

}  // namespace truewheel
