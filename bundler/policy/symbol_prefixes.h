// Whose a symbol can be, by its name alone, for libraries that cannot be read.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace truewheel {

/// Whether a library that is known by name, or one that it needs, may define the symbol. NVIDIA's driver may define
/// `cuInit`, and not `c10::cuda::device_count`. Nothing for a library that is not known.
std::optional<bool> may_define(const std::string& library, std::string_view symbol);

/// Whether the symbol is of Python's C API, or one that the linker gives every program.
bool is_interpreter_symbol(std::string_view symbol);

/// Whether the top-level C++ namespace is one of PyTorch's.
bool is_namespace_of_torch(std::string_view name);

}  // namespace truewheel
