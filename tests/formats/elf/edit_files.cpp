// Runs the editor on any files, with edits that no repair would choose. test_real_files.py is its user.
//
// Each line of stdin is one edit, in fields that tabs separate: the file, the file to write, the new SONAME, the new
// RPATH, a need and its new name. An empty field changes nothing. Warnings and errors go to stderr, and name the file.
#include <iostream>
#include <memory>

#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/text.h"
#include "formats/elf/editor/elf_editor.h"

namespace truewheel {
namespace {

void edit_as_told(const std::vector<std::string>& fields) {
  const std::string& path = fields.at(0);
  ElfEdit edit;
  if (!fields.at(2).empty()) edit.soname = fields[2];
  if (!fields.at(3).empty()) edit.search_path = split(fields[3], ':');
  if (!fields.at(4).empty()) edit.replace_needed[fields[4]] = fields.at(5);

  ScratchFolder scratch;
  const auto file = std::make_shared<const File>(File::open(path));
  const EditedFile edited = ElfEditor(scratch, Patcher::native).apply({file}, edit, path);
  if (!edited.bytes) fail("the edit changes nothing");
  File output = File::create(fields[1], 0777);
  copy_bytes(*edited.bytes, output);
  output.close();
}

}  // namespace
}  // namespace truewheel

int main() {  // NOLINT(bugprone-exception-escape): a malformed line may end it.
  using namespace truewheel;
  for (std::string line; std::getline(std::cin, line);) {
    const std::vector<std::string> fields = split(line, '\t');
    try {
      edit_as_told(fields);
    } catch (const Error& error) {
      log_line(LogLevel::error, fmt::format("`{}`: {}", fields[0], error.what()));
    }
  }
}
