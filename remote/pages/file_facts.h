// What a page says of a stored file, learnt without downloading it.
//
// A file's hash is the first of these that exists: the SHA-256 that the store verified for the whole file, the one in
// `x-amz-meta-checksum-sha256`, one that an earlier run read, and one on another tool's page that is no older than the
// file. The last two hold only while the object keeps its ETag, and the last has not been checked.
#pragma once

#include "remote/pages/project_text.h"
#include "remote/pages/stored_index.h"

namespace truewheel {

FileStamp stamp_of(const StoredFile& file);

/// The header with which an uploaded wheel asks to be yanked when a page first lists it, whichever run does that.
Fields yank_mark(const std::string& reason);

/// Asks the store for the hash and reads the metadata. A `.metadata` file that is absent or not the wheel's is written,
/// and `file` then describes it. `earlier` is the page's entry for some version of the file, or null.
/// The result has no address yet, and is yanked only by its mark. Throws `ObjectChanged` when `file` is out of date.
PagedFile inspect_stored_file(const StoredIndex& index, StoredFile& file, const PagedFile* earlier, bool must_hash,
                              WrittenLines& lines);

}  // namespace truewheel
