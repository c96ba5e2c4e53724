// One pass over a wheel's members, on all cores, largest first.
#pragma once

#include <map>

#include "bundler/contents/wheel_contents.h"
#include "base/system/scratch.h"
#include "formats/deflate/inflater.h"
#include "repair/wheel/wheel.h"

namespace truewheel {

enum class SurveyDepth {
  names,       // Only the metadata is read.
  binaries,    // The first bytes of all but `.py` and `.h` files, and each ELF file as far as its tables.
  everything,  // Every member is inflated, hashed and checked against its CRC.
};

/// A member's content in a scratch file, with the blocks of its compressed stream.
struct Unpacked {
  std::string path;
  std::vector<BlockStart> blocks;
};

struct Damage {
  std::string member;
  std::string cause;
  bool in_elf;  // The member's bytes are intact, but they are not a sound ELF file.
};

struct Survey {
  WheelContents contents;
  std::vector<Damage> damage;
  /// Large ELF members, kept so that an edit need not inflate them again. They are not hashed yet: most will change.
  std::map<std::string, Unpacked> unpacked;

  /// Fails, naming every damaged member.
  void require_intact() const;
};

/// Members are kept in `scratch` only when it is given, and only while it has ample room.
Survey survey_wheel(const Wheel& wheel, SurveyDepth depth, ScratchFolder* scratch = nullptr);

/// One member, as `survey_wheel` would describe it. Fails when it is damaged.
Member survey_member(const Wheel& wheel, const ZipEntry& entry, SurveyDepth depth);

Unpacked unpack_member(const Wheel& wheel, const ZipEntry& entry, ScratchFolder& scratch);

}  // namespace truewheel
