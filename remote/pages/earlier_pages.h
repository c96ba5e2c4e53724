// What the existing copies of a project's page say, whoever wrote them.
#pragma once

#include <string>

#include "remote/pages/page_copies.h"

namespace truewheel {

/// Our own JSON, unless someone has put another page there since. That page then decides the links to outside files.
/// Yanks are only ever added this way, as a generator that knows none must not lift them.
ProjectRecord earlier_record(const IndexLayout& layout, const std::string& project, const PageCopies& copies);

}  // namespace truewheel
