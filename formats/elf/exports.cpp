#include "formats/elf/exports.h"

#include <algorithm>

namespace truewheel {
namespace {

constexpr uint16_t first_version_index = 2;

uint32_t hash_of_name(std::string_view name) {
  return static_cast<uint32_t>(std::hash<std::string_view>()(name));
}

}  // namespace

Exports::Exports(const std::vector<Export>& symbols, std::map<uint16_t, std::string> versions)
    : versions_(std::move(versions)) {
  size_t text_size = 0;
  for (const Export& symbol : symbols) text_size += symbol.name.size();
  names_.reserve(text_size);
  entries_.reserve(symbols.size());
  by_hash_.reserve(symbols.size());
  for (const Export& symbol : symbols) {
    by_hash_.emplace_back(hash_of_name(symbol.name), static_cast<uint32_t>(entries_.size()));
    entries_.push_back({static_cast<uint32_t>(names_.size()), static_cast<uint32_t>(symbol.name.size()),
                        symbol.version_index, symbol.hidden, symbol.weak, symbol.indirect});
    names_ += symbol.name;
  }
  std::ranges::sort(by_hash_);
}

bool Exports::meets(std::string_view name, std::string_view version, Libc libc) const {
  return std::ranges::any_of(named(name), [&](const Export& symbol) {
    if (libc == Libc::musl) return !symbol.hidden && !symbol.indirect;
    if (version.empty()) return !symbol.hidden || symbol.version_index <= first_version_index;
    return version_of(symbol) == version || (version_of(symbol).empty() && !symbol.hidden);
  });
}

std::vector<Export> Exports::named(std::string_view name) const {
  std::vector<Export> found;
  const uint32_t hash = hash_of_name(name);
  for (auto at = std::ranges::lower_bound(by_hash_, std::pair(hash, 0U)); at != by_hash_.end() && at->first == hash;
       ++at) {
    if (const Export symbol = export_of(entries_[at->second]); symbol.name == name) found.push_back(symbol);
  }
  return found;
}

std::string_view Exports::version_of(const Export& symbol) const {
  const auto found = versions_.find(symbol.version_index);
  return found == versions_.end() ? std::string_view() : found->second;
}

void Exports::for_each(const std::function<void(const Export&)>& visit) const {
  for (const Entry& entry : entries_) visit(export_of(entry));
}

Export Exports::export_of(const Entry& entry) const {
  return {std::string_view(names_).substr(entry.name_at, entry.name_size), entry.version_index, entry.hidden,
          entry.weak, entry.indirect};
}

}  // namespace truewheel
