# Builds the private patchelf from pinned source. It is GPL, so it stays a separate executable and ships with its
# licence. Releases before 0.19 damage files in ways that still load on the machine that made them.
set(patchelf_version 0.19.3)
set(patchelf_requirement "patchelf==${patchelf_version}.0")
set(patchelf_sha256 568ede62875dc8e30ee0eb2920da5d39e6aebb43216c48d7362f80384217fee8)

set(TRUEWHEEL_PATCHELF_ARCHIVE "" CACHE FILEPATH "Local source distribution of patchelf, for offline builds")

set(patchelf_dir "${PROJECT_BINARY_DIR}/patchelf")
set(patchelf_archive "${TRUEWHEEL_PATCHELF_ARCHIVE}")
if(NOT patchelf_archive)
  set(patchelf_archive "${patchelf_dir}/patchelf-${patchelf_version}.0.tar.gz")
  if(NOT EXISTS "${patchelf_archive}")
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    # With the hash in a requirements file, pip checks the archive before it runs anything from it.
    file(WRITE "${patchelf_dir}/requirements.txt" "${patchelf_requirement} --hash=sha256:${patchelf_sha256}\n")
    execute_process(
      COMMAND
        "${Python3_EXECUTABLE}" -m pip download --quiet --no-deps --no-binary patchelf --dest "${patchelf_dir}"
        --requirement "${patchelf_dir}/requirements.txt"
      RESULT_VARIABLE status
    )
    if(NOT status EQUAL 0)
      message(
        FATAL_ERROR
        "pip could not download the source of ${patchelf_requirement}. "
        "To build offline, set TRUEWHEEL_PATCHELF_ARCHIVE to a copy of its source distribution."
      )
    endif()
  endif()
endif()

file(SHA256 "${patchelf_archive}" found_sha256)
if(NOT found_sha256 STREQUAL patchelf_sha256)
  message(
    FATAL_ERROR
    "${patchelf_archive} has SHA-256 ${found_sha256}; ${patchelf_requirement} has ${patchelf_sha256}."
  )
endif()

set(patchelf_source "${patchelf_dir}/patchelf-${patchelf_version}.0/src/patchelf-upstream")
if(NOT EXISTS "${patchelf_source}/src/patchelf.cc")
  file(ARCHIVE_EXTRACT INPUT "${patchelf_archive}" DESTINATION "${patchelf_dir}")
endif()

add_executable(patchelf "${patchelf_source}/src/patchelf.cc")
target_compile_definitions(patchelf PRIVATE "PACKAGE_STRING=\"patchelf ${patchelf_version}\"")
set_target_properties(
  patchelf
  PROPERTIES
    CXX_STANDARD 17
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/truewheel"
    EXPORT_COMPILE_COMMANDS OFF
)

file(
  CONFIGURE
  OUTPUT "${patchelf_dir}/SOURCE"
  CONTENT
    "libexec/truewheel/patchelf is patchelf ${patchelf_version}, unmodified, under the GPL (see COPYING).
Its source is src/patchelf-upstream in the PyPI source distribution ${patchelf_requirement}
(SHA-256 ${patchelf_sha256}):

    pip download --no-deps --no-binary patchelf ${patchelf_requirement}
"
)
install(TARGETS patchelf DESTINATION libexec/truewheel)
install(FILES "${patchelf_source}/COPYING" "${patchelf_dir}/SOURCE" DESTINATION share/truewheel/licenses/patchelf)
