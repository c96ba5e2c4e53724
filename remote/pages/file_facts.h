// What a page says of a stored file, learnt without downloading it.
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
