// Descriptors that the process was handed, in whatever state the parent left them.
#pragma once

#include <cstddef>
#include <string_view>

namespace truewheel {

/// Opens /dev/null in place of a closed standard input, output or error. Otherwise the next file to be opened would get
/// that number, and a message would be written into it. Call it before any file is opened.
void fill_standard_descriptors();

/// Writes all of `bytes`, and waits for the reader even when the descriptor is non-blocking. False leaves `errno` set.
bool write_fully(int descriptor, std::string_view bytes);

/// How many more files the process may open, counted no further than `enough`.
size_t free_descriptors(size_t enough);

}  // namespace truewheel
