// `entry_points.txt`: an INI file whose sections are groups, with a line `name = module:attribute` for each entry.
//
// uv and PyPI read it as Python's configparser does. pip reads each line by itself, so it knows no `;` comments and no
// values that go on in the next line. A file is sound only if both ways work.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

/// Its place in `.dist-info`.
constexpr const char* entry_points_file = "/entry_points.txt";

struct Script {
  std::string name;
  std::string target;
};

struct EntryPoints {
  std::vector<Script> scripts;           // Of `console_scripts` and `gui_scripts`.
  std::vector<std::string> ini_defects;  // What stops configparser.
  std::vector<std::string> pip_defects;  // What stops only pip.
};

EntryPoints read_entry_points(std::string_view text);

/// Whether both pip and uv can make a script of it: `module:function`, then perhaps extras in brackets.
bool is_script_target(std::string_view target);

/// Whether the text has only letters, digits, `_` and `others`, and is not empty. All beyond ASCII counts as a letter.
bool is_word(std::string_view text, std::string_view others = "");

}  // namespace truewheel
