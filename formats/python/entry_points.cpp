#include "formats/python/entry_points.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "base/text/text.h"
#include "base/text/utf8.h"

namespace truewheel {
namespace {

class EntryPointReader {
 public:
  explicit EntryPointReader(EntryPoints& result) : result_(result) {}

  void read(std::string_view whole_line) {
    const std::string_view line = trim(whole_line);
    if (line.empty() || line.starts_with('#')) return;
    const size_t indent = whole_line.find_first_not_of(" \t");
    const bool continues = entry_indent_ && indent > *entry_indent_;
    if (continues || line.starts_with(';')) {
      if (!group_.empty() && !has_text(line, "=")) {
        result_.pip_defects.push_back(fmt::format("pip cannot read the line `{}`, which has no `=`", line));
      }
      if (!line.starts_with(';') && has_scripts()) result_.scripts.back().target.append(" ").append(line);
    } else if (const size_t close = line.rfind(']'); line.starts_with('[') && close != line.npos && close > 1) {
      start_group(line.substr(1, close - 1));
    } else {
      add_entry(line, indent);
    }
  }

 private:
  bool has_scripts() const { return group_ == "console_scripts" || group_ == "gui_scripts"; }

  void start_group(std::string_view group) {
    group_ = group;
    names_.clear();
    entry_indent_.reset();
    if (!groups_.insert(group_).second) result_.ini_defects.push_back(fmt::format("`[{}]` is there twice", group_));
  }

  void add_entry(std::string_view line, size_t indent) {
    const size_t equals = line.find('=');
    if (group_.empty()) {
      result_.ini_defects.push_back(fmt::format("the line `{}` is under no `[group]`", line));
    } else if (equals == 0 || equals == std::string_view::npos) {
      result_.ini_defects.push_back(fmt::format("the line `{}` does not have the form `name = value`", line));
    } else {
      const std::string name(trim(line.substr(0, equals)));
      if (!names_.insert(name).second) {
        result_.ini_defects.push_back(fmt::format("`{}` is in `[{}]` twice", name, group_));
      }
      if (has_scripts()) result_.scripts.push_back({name, std::string(trim(line.substr(equals + 1)))});
      entry_indent_ = indent;
    }
  }

  EntryPoints& result_;
  std::set<std::string> groups_;
  std::string group_;
  std::set<std::string> names_;
  std::optional<size_t> entry_indent_;  // A line that is indented further goes on with that entry.
};

bool are_words(std::string_view text, char separator, std::string_view others) {
  const auto is_one = [&](const std::string& part) { return is_word(separator == ',' ? trim(part) : part, others); };
  return std::ranges::all_of(split(text, separator), is_one);
}

}  // namespace

EntryPoints read_entry_points(std::string_view text) {
  EntryPoints result;
  if (!is_utf8(text)) result.ini_defects.emplace_back("it is not UTF-8");
  if (!mark_of(text).empty()) result.ini_defects.emplace_back("it starts with a byte order mark");
  EntryPointReader reader(result);
  for (const std::string& line : split(replace_all(without_mark(text), "\r", "\n"), '\n')) reader.read(line);
  return result;
}

bool is_script_target(std::string_view target) {
  if (const size_t open = target.find('['); open != std::string_view::npos && target.ends_with(']')) {
    if (!are_words(target.substr(open + 1, target.size() - open - 2), ',', "-.")) return false;
    target = trim(target.substr(0, open));
  }
  const std::vector<std::string> parts = split(target, ':');
  return parts.size() == 2 && are_words(parts[0], '.', "") && are_words(parts[1], '.', "-");
}

bool is_word(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return static_cast<unsigned char>(c) >= 0x80 || is_letter_or_digit(c) || c == '_' || contains(others, c);
  });
}

}  // namespace truewheel
