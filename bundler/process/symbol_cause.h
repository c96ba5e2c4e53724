// Why an import is unbound, as far as the libraries at hand show it.
//
// `length(std::string)` is missing, and `libbase.so` has a `length` whose mangled name differs only in `__cxx11`. That
// names the library and the cause, and holds whatever the libraries that were not read may contain.
#pragma once

#include "bundler/process/binding.h"
#include "formats/elf/mangling.h"

namespace truewheel {

struct SymbolCause {
  /// In the order in which they are tried.
  enum class Kind {
    glibc_only,    // The target is musl.
    version,       // The library that the version record names lacks it, or has it in the version `detail`.
    string_abi,    // The library has it for the other ABI of `std::string`.
    never_linked,  // The library has it, and is not in the scope. One of the system has only its name, in `detail`.
    signature,     // The library has `detail`, an overload.
    linkage,       // The library has `detail`, and only one of the two is `extern "C"`.
    namespace_owner,
    unknown,
  };

  Kind kind = Kind::unknown;
  const LoadNode* library = nullptr;
  std::string detail;
};

class SymbolCauses {
 public:
  explicit SymbolCauses(LoadGraph& graph) : graph_(graph) {}

  /// `scope` is that of the import's root.
  SymbolCause of(const UnboundImport& unbound, const LoadNodes& scope);

 private:
  /// A library's symbols by their qualified names.
  using NameIndex = std::multimap<std::string, std::string_view>;
  struct Names {
    NameIndex own;
    NameIndex weak;  // Templates and inline functions, of which any user of a header may hold copies.
  };
  enum class Weak { left_out, included };

  std::optional<SymbolCause> in_libc(const UnboundImport& unbound) const;
  std::optional<SymbolCause> in_version(const UnboundImport& unbound, const LoadNodes& scope) const;
  std::optional<SymbolCause> in_string_abi(const std::string& symbol, const LoadNodes& scope);
  std::optional<SymbolCause> in_linking(const UnboundImport& unbound);
  std::optional<SymbolCause> in_declaration(const std::string& symbol, const LoadNodes& scope);
  std::optional<SymbolCause> in_namespace(const std::string& symbol, const LoadNodes& scope);

  std::vector<std::string_view> namesakes(const LoadNode& library, const std::string& name, Weak weak);
  /// Its C++ names. Without `is_nested`, most of those in namespaces are left out, which is much quicker.
  const Names& index_of(const LoadNode& library, bool is_nested);
  const LoadNodes& neighbours_of(const LoadNode& sibling);

  LoadGraph& graph_;
  std::map<std::pair<const LoadNode*, bool>, Names> indexes_;
  std::map<std::pair<const Distribution*, std::string>, LoadNodes> neighbours_;
};

}  // namespace truewheel
