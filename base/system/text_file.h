// The one reader of files that users type: manifests, lists, lock files, Dockerfiles and patches.
//
// They are UTF-8, with or without its mark, and their lines end in LF, CRLF or CR. Nothing is converted from another
// encoding, since that would take a guess; the error names the encoding and says what to save the file as.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/system/file.h"

namespace truewheel {

enum class TextKind {
  document,
  /// Quotes the lines of other files, as a patch does. Those keep their bytes: a CR inside a line stays, and whether
  /// the encoding suits is for the caller to say.
  quotation,
};

/// The text without a mark, and with LF after each line.
std::string read_text_file(const std::string& path, uint64_t limit = max_text_size, TextKind kind = TextKind::document);

/// The same for a file's bytes.
std::string decode_text(std::string_view bytes, TextKind kind = TextKind::document);

}  // namespace truewheel
