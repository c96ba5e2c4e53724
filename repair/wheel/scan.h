// One pass over a wheel's members, on all cores, largest first.
#pragma once

#include <map>

#include "base/system/scratch.h"
#include "bundler/contents/wheel_contents.h"
#include "formats/deflate/inflater.h"
#include "repair/wheel/wheel.h"

namespace truewheel {

/// From this size on, a member takes long to inflate.
constexpr uint64_t large_member_size = 64 << 20;

/// A smaller member is inflated again sooner than it is written and read back.
constexpr uint64_t least_worth_keeping = 4 << 20;

/// The most that one scan keeps in the scratch folder.
constexpr uint64_t most_kept = uint64_t{4} << 30;

enum class ScanDepth {
  names,           // Only the metadata is read.
  small_binaries,  // As `binaries`, but for large members.
  binaries,        // The first bytes of all but `.py` and `.h` files, and each ELF file as far as its tables.
  everything,      // Every member is inflated, hashed and checked against its CRC.
};

/// A member's content in a scratch file, with the blocks of its compressed stream.
struct Unpacked {
  std::string path;
  std::vector<BlockStart> blocks;
  std::shared_ptr<const ElfFile> elf;  // Null when its tables have not been read.
};

struct Scan {
  ScanDepth depth = ScanDepth::names;
  WheelContents contents;
  /// Large ELF members, kept so that an edit need not inflate them again. They are not hashed yet: most will change.
  std::map<std::string, Unpacked> unpacked;

  /// Fails, naming every member whose bytes cannot be read. Whether a damaged ELF file matters is the planner's to say.
  void require_intact() const;
};

/// Members are kept in `scratch` only when it is given, and only while it has ample room. `everything` always
/// surveys GPU code.
Scan scan_wheel(const Wheel& wheel, ScanDepth depth, Surveys surveys = {}, ScratchFolder* scratch = nullptr);

/// `.py` and `.h` files, which most members are. Whoever looks for binaries passes over them unread.
bool is_named_as_source(const ZipEntry& entry);

/// Reads more of the wheel when asked. It refers to `wheel`.
MemberAccess member_access(const Wheel& wheel);

Unpacked unpack_member(const Wheel& wheel, const ZipEntry& entry, ScratchFolder& scratch);

}  // namespace truewheel
