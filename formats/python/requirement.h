// Names and requirements of Python distributions (PEP 503, PEP 508).
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";

/// Whether a distribution or an extra may have the name.
bool is_valid_name(std::string_view name);

/// Lower case, with each run of `-`, `_` and `.` as one `-`.
std::string normal_name(std::string_view name);

struct Requirement {
  std::string name;                 // Normalised.
  std::vector<std::string> extras;  // Normalised.
  std::string specifier;            // "==1.0,<2" or "@ URL"; may be empty.
  std::string marker;               // What follows `;`; may be empty.
};

/// Fails on text that is not a requirement.
Requirement parse_requirement(std::string_view text);

/// The extras that a marker tests for with `extra == "..."`, normalised.
std::vector<std::string> extras_in_marker(std::string_view marker);

}  // namespace truewheel
