#pragma once

#include <optional>

#include "base/errors/error.h"
#include "bundler/contents/wheel_contents.h"
#include "bundler/policy/policy.h"

namespace truewheel {

/// The machine a wheel is for. It comes from the wheel, never from the host.
struct Target {
  const Architecture* architecture = nullptr;
  Libc libc = Libc::glibc;
  bool libc_is_a_guess = false;  // Its binaries were built for some libc, and nothing says which.

  /// Whether the target's loader would load it. Any other ELF file, such as GPU code, is data.
  bool runs(const ElfFile& elf) const;
  bool runs(const Member& member) const;
};

/// What an ELF member links or, failing that, what its suffix says.
std::optional<Libc> libc_of(const Member& member);

/// From the file name, else from `requested`, else from the first binaries that tell.
/// Refuses Android and other systems, and a `requested` tag that clashes. Fails when no member runs on the target.
Target target_of(const WheelContents& wheel, const std::optional<PlatformTag>& requested = std::nullopt);

/// The same without the demand for a binary; nothing when neither name nor members give an architecture.
std::optional<Target> target_if_any(const WheelContents& wheel,
                                    const std::optional<PlatformTag>& requested = std::nullopt);

/// No tag may be granted on a guess.
void require_known_libc(const Target& target, ExitStatus status);

/// Fails for musl on the one architecture that has no musllinux tag.
const Policy& most_lenient_policy(const Target& target);

/// Tagged `any`, and with no binary.
bool is_pure(const WheelContents& wheel);

}  // namespace truewheel
