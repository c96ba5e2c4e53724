#include "repair/apply/earlier_outputs.h"

#include "base/log/log.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/deflate/seal.h"
#include "formats/zip/zip_archive.h"

namespace truewheel {

EarlierOutputs::EarlierOutputs(const std::vector<std::string>& places) {
  for (const std::string& place : places) {
    if (place.empty()) refuse("`--reuse` needs the name of a wheel or a folder");
    if (is_file(place)) {
      wheels_.push_back(place);
      continue;
    }
    if (place.ends_with(".whl") && !is_folder(place)) refuse("`--reuse`: cannot access {}. No such file", place);
    try {
      for (const std::string& name : list_named_folder(place, ".whl")) wheels_.push_back(join_path(place, name));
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
          by_size_.emplace(entry.size, Candidate{wheel, entry.data_offset, entry.compressed_size});
        }
      }
    } catch (const Error& error) {
      log_debug("nothing is reused from {}: {}", wheels_[wheel], error.what());
    }
  }
}

std::optional<Extent> EarlierOutputs::take(const ByteSource& content, bool is_library, int level, Spool& spool) {
  std::call_once(listed_, [this] { list_members(); });
  if (is_library) ++libraries_;
  const auto [first, last] = by_size_.equal_range(content.size());
  for (auto found = first; found != last; ++found) {
    const Candidate& candidate = found->second;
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

std::string EarlierOutputs::summary() const {
  const std::string data =
      reused_data_files_ == 0 ? "" : " and " + counted(reused_data_files_, "data file", "data files");
  return fmt::format("Reused {} of {}{} from {}", reused_libraries_.load(), counted(libraries_, "library", "libraries"),
                     data, counted(wheels_.size(), "earlier wheel", "earlier wheels"));
}

}  // namespace truewheel
