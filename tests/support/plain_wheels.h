// Wheels and ELF files as plain values, for the tests of decisions. Nothing is compiled, and no file is read.
#pragma once

#include <elf.h>

#include <map>
#include <string>
#include <vector>

#include "base/text/text.h"
#include "bundler/contents/wheel_contents.h"

namespace truewheel {

/// A sound x86-64 library.
inline ElfFile plain_library(const std::vector<std::string>& needed = {},
                             const std::optional<std::string>& rpath = {}) {
  return {.identity = {.machine = EM_X86_64},
          .type = ET_DYN,
          .size = 0x1000,
          .loadable = true,
          .segments = {{PT_LOAD, PF_R, 0, 0, 0x1000, 0x1000, 0x1000},
                       {PT_DYNAMIC, PF_R, 0x100, 0x100, 0x100, 0x100, 8},
                       {PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0, 16}},
          .dynamic = {{DT_VERSYM, 0x200}},
          .rpath = rpath,
          .needed = needed};
}

/// The extension module `ext`, built with glibc's start files.
inline ElfFile plain_module(const std::vector<std::string>& needed = {}, const std::optional<std::string>& rpath = {}) {
  ElfFile elf = plain_library(needed, rpath);
  elf.imports = {{.name = "__gmon_start__", .weak = true}};
  elf.module_initialisers = {"PyInit_ext"};
  return elf;
}

inline WheelContents plain_wheel(const std::map<std::string, ElfFile>& binaries,
                                 const std::string& platform = "manylinux_2_28_x86_64") {
  WheelContents wheel{.name = parse_wheel_name("demo-1.0-py3-none-" + platform + ".whl"),
                      .dist_info = "demo-1.0.dist-info",
                      .metadata = "Name: demo\nVersion: 1.0\n",
                      .wheel_info = "Wheel-Version: 1.0\nTag: py3-none-" + platform + "\n"};
  for (const auto& [name, elf] : binaries)
    wheel.members.push_back({.name = name, .elf = std::make_shared<ElfFile>(elf)});
  for (const char* file : {"/METADATA", "/WHEEL"}) wheel.members.push_back({.name = wheel.dist_info + file});
  return wheel;
}

/// Gives METADATA and WHEEL, and refers to `wheel`.
inline MemberAccess plain_access(const WheelContents& wheel) {
  return {.text = [&wheel](const std::string& member) {
    return member.ends_with("/WHEEL") ? wheel.wheel_info : wheel.metadata;
  }};
}

}  // namespace truewheel
