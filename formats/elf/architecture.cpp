#include "formats/elf/architecture.h"

#include <elf.h>
#include <sys/utsname.h>

#include <array>

#include "base/errors/error.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

constexpr std::array<Architecture, 9> architecture_table{{
    {"x86_64", EM_X86_64, true, false, 0x1000, "x86_64-linux-gnu", "x86_64", "x86_64", "/lib64/ld-linux-x86-64.so.2"},
    {"i686", EM_386, false, false, 0x1000, "i386-linux-gnu", "i386", "i686", "/lib/ld-linux.so.2"},
    {"aarch64", EM_AARCH64, true, false, 0x10000, "aarch64-linux-gnu", "aarch64", "aarch64",
     "/lib/ld-linux-aarch64.so.1"},
    {"armv7l", EM_ARM, false, false, 0x1000, "arm-linux-gnueabihf", "armhf", "v7l", "/lib/ld-linux-armhf.so.3"},
    {"ppc64le", EM_PPC64, true, false, 0x10000, "powerpc64le-linux-gnu", "powerpc64le", "power8", "/lib64/ld64.so.2"},
    {"ppc64", EM_PPC64, true, true, 0x10000, "powerpc64-linux-gnu", "powerpc64", "power8", "/lib64/ld64.so.1"},
    {"s390x", EM_S390, true, true, 0x1000, "s390x-linux-gnu", "s390x", "s390x", "/lib/ld64.so.1"},
    {"riscv64", EM_RISCV, true, false, 0x1000, "riscv64-linux-gnu", "riscv64", "riscv64",
     "/lib/ld-linux-riscv64-lp64d.so.1"},
    {"loongarch64", em_loongarch, true, false, 0x10000, "loongarch64-linux-gnu", "loongarch64", "loongarch",
     "/lib64/ld-linux-loongarch-lp64d.so.1"},
}};

}  // namespace

std::span<const Architecture> architectures() {
  return architecture_table;
}

const Architecture* architecture_named(std::string_view name) {
  std::string wanted = lowercase(trim(name));
  if (wanted == "arm64") wanted = "aarch64";
  if (wanted == "amd64" || wanted == "x86-64") wanted = "x86_64";
  if (wanted == "i386") wanted = "i686";
  if (wanted == "armv8l") wanted = "armv7l";
  for (const Architecture& architecture : architecture_table) {
    if (architecture.name == wanted) return &architecture;
  }
  return nullptr;
}

const Architecture* architecture_of(const ElfIdentity& identity) {
  if (identity.os_abi != ELFOSABI_SYSV && identity.os_abi != ELFOSABI_GNU) return nullptr;
  const bool hard_float_eabi =
      (identity.flags & EF_ARM_EABIMASK) == EF_ARM_EABI_VER5 && (identity.flags & EF_ARM_ABI_FLOAT_HARD) != 0;
  if (identity.machine == EM_ARM && !hard_float_eabi) return nullptr;
  for (const Architecture& architecture : architecture_table) {
    if (architecture.machine == identity.machine && architecture.is_64 == identity.is_64 &&
        architecture.big_endian == identity.big_endian) {
      return &architecture;
    }
  }
  return nullptr;
}

const Architecture& host_architecture() {
  utsname system{};
  uname(&system);
  const Architecture* architecture = architecture_named(system.machine);
  if (architecture == nullptr) fail("no wheels are tagged for this machine's architecture, `{}`", system.machine);
  return *architecture;
}

std::string architecture_label(const ElfIdentity& identity) {
  if (const Architecture* architecture = architecture_of(identity)) return std::string(architecture->name);
  return fmt::format("{}-bit ELF machine {} (OS ABI {})", identity.is_64 ? 64 : 32, identity.machine, identity.os_abi);
}

const Architecture& chosen_architecture(const std::optional<std::string>& name) {
  if (!name) return host_architecture();
  if (const Architecture* architecture = architecture_named(*name)) return *architecture;
  std::vector<std::string_view> known;
  known.reserve(architecture_table.size());
  for (const Architecture& architecture : architecture_table) known.push_back(architecture.name);
  refuse("unknown architecture `{}`; `--arch` must be one of {}", *name, join_quoted(known));
}

std::string_view libc_name(Libc libc) {
  return libc == Libc::musl ? "musl" : "glibc";
}

std::string describe_build(const ElfIdentity& identity, std::optional<Libc> libc) {
  const std::string architecture = architecture_label(identity);
  return libc ? architecture + (libc == Libc::musl ? " with musl libc" : " with glibc") : architecture;
}

std::string loader_path(const Architecture& architecture, Libc libc) {
  if (libc == Libc::glibc) return std::string(architecture.glibc_loader);
  return fmt::format("/lib/ld-musl-{}.so.1", architecture.musl_name);
}

std::optional<Libc> libc_of_loader(std::string_view name) {
  if (!name.starts_with("ld")) return std::nullopt;
  for (const Architecture& architecture : architecture_table) {
    for (const Libc libc : {Libc::glibc, Libc::musl}) {
      if (name == base_name(loader_path(architecture, libc))) return libc;
    }
  }
  return std::nullopt;
}

}  // namespace truewheel
