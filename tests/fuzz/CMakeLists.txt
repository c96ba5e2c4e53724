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
  libarchive
  libcrypto
  libcurl
  libdeflate
  liblz4
  libsolv
  libzstd
  pugixml
  zlib
)

find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

include_directories("${repository}")
include_directories(SYSTEM "${UTFCPP_INCLUDE_DIR}")
link_libraries(PkgConfig::LIBRARIES nlohmann_json::nlohmann_json)
add_compile_definitions(_GLIBCXX_ASSERTIONS _FILE_OFFSET_BITS=64 [[TRUEWHEEL_VERSION="fuzz"]])
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

# part(<name> <glob>...): some of the tool's sources, by their paths in the repository.
function(part name)
  list(TRANSFORM ARGN PREPEND "${repository}/")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name}_part OBJECT EXCLUDE_FROM_ALL ${sources})
endfunction()

part(text base/text/*.cpp base/errors/*.cpp)
part(json base/json/*.cpp)
part(variables base/variables/*.cpp)
part(bytes base/bytes/*.cpp)
part(system base/system/*.cpp base/log/*.cpp base/descriptors/*.cpp)
part(elf formats/elf/*.cpp formats/elf/verifier/*.cpp)
part(
  editor
  formats/elf/editor/dynamic_edit.cpp
  formats/elf/editor/file_map.cpp
  formats/elf/editor/native_editor.cpp
  formats/elf/editor/new_segment.cpp
  formats/elf/editor/patched_file.cpp
)
part(gpu formats/gpu/*.cpp)
part(promises bundler/gpu/*.cpp base/sizes/*.cpp)
part(deflate formats/deflate/*.cpp formats/zip/member_reader.cpp formats/zip/rare_decoder.cpp)
# Tracing each comparison in loops over megabytes takes most of the time, and reveals no magic number.
target_compile_options(deflate_part PRIVATE -fno-sanitize-coverage=trace-cmp)
part(zip formats/zip/dos_time.cpp formats/zip/zip_archive.cpp)
part(metadata formats/python/*.cpp bundler/manifest/declarations_file.cpp bundler/manifest/variables.cpp)
part(index remote/index/page.cpp remote/index/html.cpp remote/index/dockerfile.cpp remote/http/url.cpp remote/http/reply_body.cpp)
part(
  store_pages
  remote/index/selection.cpp
  remote/pages/layout.cpp
  remote/pages/project_text.cpp
  remote/pages/root_text.cpp
  remote/pages/yanks.cpp
  remote/store/object_list.cpp
)
part(fields formats/internet/*.cpp formats/spdx/*.cpp)
include("${repository}/cmake/Embed.cmake")
file(GLOB spdx_lists CONFIGURE_DEPENDS "${repository}/formats/spdx/*.txt")
embed_text(fields_part spdx.inc ${spdx_lists})
part(source formats/python/source_*.cpp formats/python/import_statement.cpp formats/python/certain_imports.cpp)
part(
  rpm
  remote/rpm/boolean_dependency.cpp
  remote/rpm/package_header.cpp
  remote/rpm/package_pool.cpp
  remote/rpm/rpm_package.cpp
  bundler/provenance/rpm_record.cpp
)
part(loader_log runtime/watch/loader_log.cpp)
part(
  profile
  sdk/hot_symbols/call_graph.cpp
  sdk/hot_symbols/folded_stacks.cpp
  sdk/hot_symbols/frame_text.cpp
  sdk/hot_symbols/library_functions.cpp
  sdk/hot_symbols/perf_script.cpp
  sdk/hot_symbols/profile_text.cpp
  sdk/hot_symbols/spellings.cpp
  sdk/hot_symbols/tally.cpp
  sdk/text_order/text_order.cpp
)
part(patch formats/patch/hunks.cpp formats/patch/unified_diff.cpp)

# fuzz_target(<name> <part>...): <name>_fuzz.cpp, linked with those parts.
function(fuzz_target name)
  list(TRANSFORM ARGN APPEND _part)
  add_executable(${name} ${name}_fuzz.cpp)
  target_link_libraries(${name} PRIVATE text_part json_part ${ARGN})
endfunction()

fuzz_target(elf elf bytes)
fuzz_target(editor editor elf bytes)
fuzz_target(loader loader_log elf bytes)
fuzz_target(instructions elf bytes)
fuzz_target(debug_info elf bytes)
fuzz_target(fatbin gpu elf bytes)
fuzz_target(amd gpu elf bytes)
fuzz_target(promises promises gpu elf bytes)
fuzz_target(inflate deflate bytes system)
fuzz_target(block_reuse deflate bytes system)
target_compile_options(block_reuse PRIVATE -fno-sanitize-coverage=trace-cmp)
fuzz_target(zip zip deflate bytes system)
fuzz_target(metadata metadata fields promises gpu elf bytes system variables)
fuzz_target(index_page index system variables)
fuzz_target(store_pages store_pages index zip metadata fields promises gpu elf bytes system variables)
fuzz_target(rpm rpm bytes)
fuzz_target(profile profile elf bytes)
fuzz_target(patch patch)
fuzz_target(names source elf bytes)
