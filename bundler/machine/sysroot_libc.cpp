#include "bundler/machine/sysroot_libc.h"

namespace truewheel {

Target with_libc_of_sysroot(Target target, const Sysroot& sysroot) {
  if (!target.libc_is_a_guess || sysroot.folder().empty()) return target;
  const auto has_loader = [&](Libc libc) { return sysroot.find(loader_path(*target.architecture, libc)).has_value(); };
  if (has_loader(Libc::musl) && has_loader(Libc::glibc)) return target;
  return {target.architecture, has_loader(Libc::musl) ? Libc::musl : Libc::glibc};
}

}  // namespace truewheel
