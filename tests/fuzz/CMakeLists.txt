# libFuzzer targets, under ASan and UBSan. `ci/fuzz` builds and runs them.
# This is a project of its own: it needs clang, and compiles only the parsers and what they use.
cmake_minimum_required(VERSION 3.25)
project(truewheel_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
cmake_path(SET repository NORMALIZE "${PROJECT_SOURCE_DIR}/../..")

find_package(PkgConfig REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(
  LIBRARIES
  REQUIRED
  IMPORTED_TARGET
  fmt
  libcrypto
  libcurl
  libdeflate
  zlib
)

include_directories("${repository}")
link_libraries(PkgConfig::LIBRARIES nlohmann_json::nlohmann_json)
add_compile_definitions(_GLIBCXX_ASSERTIONS _FILE_OFFSET_BITS=64)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

# part(<name> <glob>...): some of the tool's sources, by their paths in the repository.
function(part name)
  list(TRANSFORM ARGN PREPEND "${repository}/")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name}_part OBJECT EXCLUDE_FROM_ALL ${sources})
endfunction()

part(text bundler/text/text.cpp bundler/text/posix_path.cpp bundler/diagnostics/error.cpp)
part(json bundler/text/json.cpp)
part(bytes bundler/bytes/*.cpp)
part(system bundler/system/[cefs]*.cpp bundler/system/parallel.cpp bundler/diagnostics/log.cpp)
part(elf bundler/elf/*.cpp)
part(deflate repair/deflate/*.cpp repair/archive/member_reader.cpp)
# Tracing each comparison in loops over megabytes takes most of the time, and reveals no magic number.
target_compile_options(deflate_part PRIVATE -fno-sanitize-coverage=trace-cmp)
part(zip repair/archive/zip_archive.cpp)
part(
  metadata
  bundler/python/metadata.cpp
  bundler/python/record.cpp
  bundler/python/requirement.cpp
  bundler/python/version.cpp
  bundler/python/wheel_name.cpp
  bundler/python/installed_path.cpp
  bundler/manifest/declaration_record.cpp
)
part(
  index
  repair/index/page.cpp
  repair/index/html.cpp
  repair/index/dockerfile.cpp
  repair/http/url.cpp
  bundler/diagnostics/spelling.cpp
)
part(patch repair/mend/hunks.cpp repair/mend/unified_diff.cpp)

# fuzz_target(<name> <part>...): <name>_fuzz.cpp, linked with those parts.
function(fuzz_target name)
  list(TRANSFORM ARGN APPEND _part)
  add_executable(${name} ${name}_fuzz.cpp)
  target_link_libraries(${name} PRIVATE text_part ${ARGN})
endfunction()

fuzz_target(elf elf bytes)
fuzz_target(inflate deflate bytes system)
fuzz_target(block_reuse deflate bytes system)
target_compile_options(block_reuse PRIVATE -fno-sanitize-coverage=trace-cmp)
fuzz_target(zip zip deflate bytes system)
fuzz_target(metadata metadata bytes json)
fuzz_target(index_page index json system)
fuzz_target(patch patch)
