// What the existing copies of a project's page say, whoever wrote them.
#pragma once

#include <string>
#include <vector>

#include "remote/pages/page_copies.h"

namespace truewheel {

/// Our own JSON, unless someone has put another page there since. That page then decides the links to outside files.
/// Yanks are only ever added this way, as a generator that knows none must not lift them.
/// While no page of ours is there, those in the folders of `other_spellings` count too.
ProjectRecord earlier_record(const StoredIndex& index, const std::string& project,
                             const std::vector<std::string>& other_spellings, const PageCopies& copies);

}  // namespace truewheel
