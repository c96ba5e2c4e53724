#include "formats/python/distribution.h"

#include <mutex>
#include <unordered_map>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/site_packages.h"

namespace truewheel {

struct Distribution::Reader {
  DistributionSource source;
  std::mutex mutex;
  std::optional<Metadata> metadata;
  std::optional<std::vector<Requirement>> requirements;
  std::optional<std::vector<std::string>> files;
  std::unordered_map<std::string, std::vector<std::string>> libraries;
  std::unordered_map<std::string, std::shared_ptr<const ElfFile>> elf_files;
};

Distribution::Distribution(std::string site_folder, const std::string& dist_info_folder, DistributionSource source)
    : site(std::move(site_folder)), dist_info(join_path(site, dist_info_folder)), reader_(std::make_shared<Reader>()) {
  const std::string stem = dist_info_folder.substr(0, dist_info_folder.rfind('.'));
  const size_t dash = stem.rfind('-');
  name = normal_name(stem.substr(0, dash));
  version = stem.substr(dash + 1);
  reader_->source = std::move(source);
}

const Metadata& Distribution::metadata() const {
  const std::lock_guard lock(reader_->mutex);
  if (!reader_->metadata) reader_->metadata.emplace(text(base_name(dist_info) + "/METADATA").value_or(""));
  return *reader_->metadata;
}

const std::vector<Requirement>& Distribution::requirements() const {
  const Metadata& fields = metadata();
  const std::lock_guard lock(reader_->mutex);
  if (!reader_->requirements) reader_->requirements = requirements_of(fields);
  return *reader_->requirements;
}

const std::vector<std::string>& Distribution::files() const {
  const std::lock_guard lock(reader_->mutex);
  if (reader_->files) return *reader_->files;
  for (const std::string& path : reader_->files.emplace(reader_->source.files())) {
    if (has_text(path, ".so") && !path.starts_with('/')) reader_->libraries[base_name(path)].push_back(path);
  }
  return *reader_->files;
}

std::vector<std::string> Distribution::libraries_named(const std::string& file_name) const {
  files();
  const auto found = reader_->libraries.find(file_name);
  return found == reader_->libraries.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::string> Distribution::text(const std::string& path) const {
  return reader_->source.text(path);
}

std::shared_ptr<const ElfFile> Distribution::elf(const std::string& path) const {
  std::unique_lock lock(reader_->mutex);
  if (const auto known = reader_->elf_files.find(path); known != reader_->elf_files.end()) return known->second;
  lock.unlock();
  std::shared_ptr<const ElfFile> read = reader_->source.elf(path);
  lock.lock();
  return reader_->elf_files.emplace(path, std::move(read)).first->second;
}

std::string Distribution::location(const std::string& path) const {
  return reader_->source.location ? reader_->source.location(path) : "";
}

const Distribution* find_distribution(const std::vector<Distribution>& distributions, const std::string& name) {
  const auto found = std::ranges::find(distributions, normal_name(name), &Distribution::name);
  return found == distributions.end() ? nullptr : &*found;
}

}  // namespace truewheel
