// The processor architectures that wheels are tagged for.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace truewheel {

constexpr uint16_t em_loongarch = 258;  // Older <elf.h> lack it.

/// The fields of the ELF header that decide whether two files can share a process.
struct ElfIdentity {
  bool is_64 = true;
  bool big_endian = false;
  uint16_t machine = 0;
  uint32_t flags = 0;
  uint8_t os_abi = 0;
};

struct Architecture {
  std::string_view name;  // As in platform tags.
  uint16_t machine;
  bool is_64;
  bool big_endian;
  uint64_t page_size;          // The largest that its kernels use.
  std::string_view multiarch;  // Debian's folder under /usr/lib.
  std::string_view musl_name;  // As in `ld-musl-<name>.so.1`.
  std::string_view platform;   // The loader's `$PLATFORM`.
  std::string_view glibc_loader;
};

std::span<const Architecture> architectures();
/// Takes tag names and the usual synonyms (`arm64`, `amd64`), in any letter case. Null when unknown.
const Architecture* architecture_named(std::string_view name);
/// Null for GPU code objects, soft-float Arm, other systems' files and anything else no wheel is tagged for.
const Architecture* architecture_of(const ElfIdentity& identity);
const Architecture& host_architecture();

/// What `--arch` names, or else this machine's. Refuses an unknown name.
const Architecture& chosen_architecture(const std::optional<std::string>& name);
/// For messages: "aarch64", or "64-bit ELF machine 224 (OS ABI 64)".
std::string architecture_label(const ElfIdentity& identity);

enum class Libc { glibc, musl };

/// "glibc" or "musl".
std::string_view libc_name(Libc libc);
/// For messages: "aarch64 with musl libc".
std::string describe_build(const ElfIdentity& identity, std::optional<Libc> libc);
/// Where every system of that kind has its dynamic loader, which is what a program must name as its interpreter.
std::string loader_path(const Architecture& architecture, Libc libc);
/// The libc whose dynamic loader has exactly this file name, on any architecture.
std::optional<Libc> libc_of_loader(std::string_view name);

}  // namespace truewheel
