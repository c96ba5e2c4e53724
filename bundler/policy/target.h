#pragma once

#include <optional>

#include "bundler/contents/wheel_contents.h"
#include "bundler/policy/policy.h"

namespace truewheel {

/// The machine a wheel is for. It comes from the wheel, never from the host.
struct Target {
  const Architecture* architecture = nullptr;
  Libc libc = Libc::glibc;

  /// Whether the target's loader would load it. Any other ELF file, such as GPU code, is data.
  bool runs(const ElfFile& elf) const;
};

/// From the file name, else from `requested`, else from the first binaries that tell.
/// Refuses Android and other systems, and a `requested` tag that clashes. Fails when no member runs on the target.
Target target_of(const WheelContents& wheel, const std::optional<PlatformTag>& requested = std::nullopt);

/// The same without the demand for a binary; nothing when neither name nor members give an architecture.
std::optional<Target> target_if_any(const WheelContents& wheel,
                                    const std::optional<PlatformTag>& requested = std::nullopt);

/// Fails for musl on the one architecture that has no musllinux tag.
const Policy& most_lenient_policy(const Target& target);

/// Tagged `any`, and with no binary.
bool is_pure(const WheelContents& wheel);

}  // namespace truewheel
