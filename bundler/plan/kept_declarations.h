#pragma once

#include "bundler/plan/declared.h"
#include "bundler/plan/extra_links.h"

namespace truewheel {

/// What a repair records in truewheel.json: the declarations, each with the members that meet it, and the fixed folders
/// that its binaries search.
Manifest declarations_to_keep(const Manifest& manifest, const Declared& declared, const Resolution& resolution,
                              const ExtraLinksByBinary& links);

}  // namespace truewheel
