#include "formats/elf/dlopen_notes.h"

#include "base/errors/error.h"
#include "base/json/json.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

constexpr size_t most_dlopen_notes = 4096;
constexpr size_t most_alternatives = 64;

bool is_noted_file_name(const std::string& name) {
  constexpr size_t longest = 255;
  return name.size() <= longest && is_plain_file_name(name);
}

DlopenNote dlopen_note_of(const Json& object) {
  DlopenNote note;
  const auto names = object.find("soname");
  if (names == object.end() || !names->is_array()) return note;
  for (const Json& name : *names) {
    if (!name.is_string() || note.names.size() == most_alternatives) continue;
    if (is_noted_file_name(name.get<std::string>())) add_unique(note.names, name.get<std::string>());
  }
  if (const auto priority = object.find("priority"); priority != object.end()) {
    if (*priority == "required") note.priority = DlopenNote::Priority::required;
    if (*priority == "suggested") note.priority = DlopenNote::Priority::suggested;
  }
  return note;
}

}  // namespace

void read_dlopen_note(std::string_view description, std::vector<DlopenNote>& notes) {
  Json objects;
  try {
    objects = parse_json(description.substr(0, description.find('\0')));
  } catch (const Error&) {
    return;
  }
  if (!objects.is_array()) return;
  for (const Json& object : objects) {
    DlopenNote note = dlopen_note_of(object);
    if (!note.names.empty() && notes.size() < most_dlopen_notes) notes.push_back(std::move(note));
  }
}

}  // namespace truewheel
