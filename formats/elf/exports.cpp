#include "formats/elf/exports.h"

#include <algorithm>
#include <utility>

namespace truewheel {
namespace {

constexpr uint16_t first_version_index = 2;
constexpr uint32_t end_of_chain = UINT32_MAX;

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
  for (const Export& symbol : symbols) {
    entries_.push_back({static_cast<uint32_t>(names_.size()), static_cast<uint32_t>(symbol.name.size()),
                        symbol.version_index, symbol.hidden, symbol.weak, symbol.indirect, hash_of_name(symbol.name)});
    names_ += symbol.name;
  }
  // Each entry goes to the head of its chain, so going backwards leaves the chains in the order of the symbol table.
  buckets_.assign(entries_.size(), end_of_chain);
  for (auto index = static_cast<uint32_t>(entries_.size()); index-- > 0;) {
    Entry& entry = entries_[index];
    entry.next = std::exchange(buckets_[entry.hash % buckets_.size()], index);
  }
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
  if (buckets_.empty()) return found;
  const uint32_t hash = hash_of_name(name);
  for (uint32_t at = buckets_[hash % buckets_.size()]; at != end_of_chain; at = entries_[at].next) {
    if (entries_[at].hash != hash) continue;
    if (const Export symbol = export_of(entries_[at]); symbol.name == name) found.push_back(symbol);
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
