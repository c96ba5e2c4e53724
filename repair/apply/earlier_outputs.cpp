#include "repair/apply/earlier_outputs.h"

#include "base/log/log.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/deflate/crc32.h"
#include "formats/deflate/seal.h"
#include "formats/zip/zip_archive.h"

namespace truewheel {

EarlierOutputs::EarlierOutputs(const std::vector<std::string>& places) {
  for (const std::string& place : places) {
    if (place.empty()) refuse("`--reuse` needs the name of a wheel or a folder");
    if (is_file(place)) {
      add_unique(wheels_, place);
      named_.insert(place);
      continue;
    }
    if (place.ends_with(".whl") && !is_folder(place)) refuse("`--reuse`: cannot access {}. No such file", place);
    try {
      for (const std::string& name : list_named_folder(place, ".whl")) add_unique(wheels_, join_path(place, name));
    } catch (const Error& error) {
      log_warning("`--reuse`: {}", error.what());
    }
  }
}

/// No wheel stays open, so their number is not bound by `ulimit -n`.
void EarlierOutputs::list_members() {
  for (size_t wheel = 0; wheel < wheels_.size(); ++wheel) {
    try {
      const ZipArchive archive = open_zip(wheels_[wheel]);
      for (const ZipEntry& entry : archive.entries) {
        if (entry.deflated && entry.size >= least_worth_sealing) {
          by_size_and_crc_.emplace(std::pair(entry.size, entry.crc),
                                   Candidate{wheel, entry.data_offset, entry.compressed_size});
        }
      }
      ++readable_wheels_;
    } catch (const Error& error) {
      const std::string message = fmt::format("nothing is reused from {}: {}", wheels_[wheel], error.what());
      if (named_.contains(wheels_[wheel])) {
        log_warning("{}", message);
      } else {
        log_debug("{}", message);
      }
    }
  }
}

/// Builds of a library whose needs were renamed differ only at their ends. The CRC keeps them out of the spool.
std::vector<EarlierOutputs::Candidate> EarlierOutputs::candidates_for(const ByteSource& content) const {
  const uint64_t size = content.size();
  const auto same_size = by_size_and_crc_.lower_bound({size, 0});
  if (same_size == by_size_and_crc_.end() || same_size->first.first != size) return {};
  const auto [first, last] = by_size_and_crc_.equal_range({size, update_crc32(0, content, {0, size})});
  std::vector<Candidate> candidates;
  for (auto found = first; found != last; ++found) candidates.push_back(found->second);
  return candidates;
}

std::optional<Extent> EarlierOutputs::take(const ByteSource& content, bool is_library, int level, Spool& spool) {
  std::call_once(listed_, [this] { list_members(); });
  if (is_library) ++libraries_;
  for (const Candidate& candidate : candidates_for(content)) {
    try {
      const File wheel = File::open(wheels_[candidate.wheel]);
      const ExtentSource stream({&wheel, candidate.offset, candidate.length});
      if (const std::optional<Extent> copy = copy_if_sealed(stream, content, level, spool)) {
        ++(is_library ? reused_libraries_ : reused_data_files_);
        return copy;
      }
    } catch (const Error& error) {
      log_debug("a member of {} is not reused: {}", wheels_[candidate.wheel], error.what());
    }
  }
  return std::nullopt;
}

std::string EarlierOutputs::summary() {
  std::call_once(listed_, [this] { list_members(); });
  const std::string data =
      reused_data_files_ == 0 ? "" : " and " + counted(reused_data_files_, "data file", "data files");
  return fmt::format("Reused {} of {}{} from {}", reused_libraries_.load(), counted(libraries_, "library", "libraries"),
                     data, counted(readable_wheels_, "earlier wheel", "earlier wheels"));
}

}  // namespace truewheel
