// Notices an input that changes during the run.
//
// An input is read more than once: a library is parsed, hashed and then copied, and a wheel's members are checked and
// then copied still compressed. If a build rewrites the file in between, the output mixes two versions. So `File::open`
// notes a file's size and times when it first opens a path, and a command asks about its inputs once it has read them
// for the last time.
//
// A change of the inode's own time counts too, because `cp -p` restores the other. It does not count where a new mode,
// owner or number of hard links explains it: package managers link to libraries while those are in use.
#pragma once

#include <sys/stat.h>

#include <string>

namespace truewheel {

/// Fails if the file at `path` was rewritten, replaced or removed since `File::open` first opened that path.
void require_unchanged(const std::string& path);

/// For `File`, when it opens a path to read it.
void watch_input(const std::string& path, const struct stat& status);
/// For whoever writes to a path: what is there next is a new file.
void forget_input(const std::string& path);

}  // namespace truewheel
