// The symbols that a file offers to others, and the loader's rule for which of them meets an import.
//
// A library may define one name several times, as `f@V1` and `f@@V2`. The second is the default; the first is hidden.
//   - glibc gives `f@V1` to an import of that version, and also a plain `f` that belongs to no version. An import with
//     no version takes the default, or else a hidden one of the library's first version.
//   - musl takes the default whatever version was asked for, and does not see indirect functions (IFUNC).
// Sources: `check_match` in glibc's dl-lookup.c; `find_sym` in musl's dynlink.c.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/elf/architecture.h"

namespace truewheel {

struct Export {
  std::string_view name;
  uint16_t version_index = 0;  // Under 2 when it belongs to no version.
  bool hidden = false;
  bool weak = false;  // Or unique: a copy of a template or an inline function, which any user of a header may hold.
  bool indirect = false;
};

class Exports {
 public:
  Exports() = default;
  /// Copies the names. `versions` gives the name of each version index.
  explicit Exports(const std::vector<Export>& symbols, std::map<uint16_t, std::string> versions = {});

  /// `version` is empty for an import that has none.
  bool meets(std::string_view name, std::string_view version, Libc libc) const;
  /// Every definition of the name, whether or not it would meet an import.
  std::vector<Export> named(std::string_view name) const;
  /// Empty when it belongs to no version.
  std::string_view version_of(const Export& symbol) const;
  /// In the order of the file's symbol table.
  void for_each(const std::function<void(const Export&)>& visit) const;

 private:
  struct Entry {
    uint32_t name_at;
    uint32_t name_size;
    uint16_t version_index;
    bool hidden;
    bool weak;
    bool indirect;
    uint32_t hash;  // Of the name.
    uint32_t next;  // In the chain of its bucket.
  };

  Export export_of(const Entry& entry) const;

  std::string names_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> buckets_;  // A hash table: the first entry of each chain.
  std::map<uint16_t, std::string> versions_;
};

}  // namespace truewheel
