include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/link_graph.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/linker.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/tool.cmake")

#[=[
truewheel_prioritize_text(TARGETS <target>... SYMBOLS <file> [MIN_PLACED <share>] [LINKER bfd|lld|gold])

Places the listed functions side by side, in the list's order. It acts when TRUEWHEEL_PRIORITIZED_TEXT, a CMake or an
environment variable, is ON. AUTO, the default, is on for Linux on aarch64.

  TARGETS     Shared libraries, modules or executables. They, and the project's static and object libraries that they
              link, are compiled with `-ffunction-sections`; an imported archive must have been. On aarch64 their
              segments are aligned to 64 KiB.
  SYMBOLS     A file with one mangled symbol to a line and `#` comments, as `truewheel sdk hot-symbols` prints it. It
              must exist when CMake configures, and editing it relinks.
  MIN_PLACED  The build fails if less of the list was placed in the targets together. `80%`, `80` and `0.8` are the
              same. Whatever it is, none placed is an error, and under half is a warning.
  LINKER      Needed only when a generator expression chooses the linker. mold is refused.

The count is read from `truewheel/text/<target>.map` in the build folder, whose `-Map` replaces one of the project's
own. `truewheel -v sdk placed <file> <map>` names the functions that were not placed. The build folder may not hold a
comma.

For example:

  truewheel_prioritize_text(TARGETS ext SYMBOLS hot.txt)
#]=]
function(truewheel_prioritize_text)
  set(caller truewheel_prioritize_text)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "SYMBOLS;MIN_PLACED;LINKER" "TARGETS")
  _truewheel_check_arguments(${caller} TARGETS SYMBOLS)
  set(targets "")
  foreach(given IN LISTS arg_TARGETS)
    _truewheel_linked_target(target ${caller} "${given}")
    list(APPEND targets ${target})
  endforeach()
  list(REMOVE_DUPLICATES targets)

  # The list is checked on every platform, so that a fault in it does not wait for the aarch64 build.
  cmake_path(ABSOLUTE_PATH arg_SYMBOLS NORMALIZE OUTPUT_VARIABLE list)
  _truewheel_check_items("${caller}: SYMBOLS" "${list}")
  _truewheel_run(order sdk order --linker=lld -- "${list}")
  _truewheel_report(${caller} order TRUE FALSE)
  string(STRIP "${arg_MIN_PLACED}" least)
  if(NOT least MATCHES "^((100(\\.0*)?|[0-9]?[0-9](\\.[0-9]*)?|\\.[0-9]+) *%?)?$")
    _truewheel_message(
      FATAL_ERROR
      "${caller}: MIN_PLACED takes a share from 0 to 100%, such as `90%` or `0.9`, not `${least}`"
    )
  endif()

  _truewheel_switch(enabled TRUEWHEEL_PRIORITIZED_TEXT)
  if(enabled STREQUAL "AUTO" AND NOT "${CMAKE_SYSTEM_NAME} ${CMAKE_SYSTEM_PROCESSOR}" MATCHES "^Linux (aarch64|arm64)$")
    set(enabled OFF)
  endif()
  if(enabled STREQUAL "OFF")
    message(STATUS "Prioritized text is off; TRUEWHEEL_PRIORITIZED_TEXT=ON turns it on")
    return()
  endif()

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${list}")
  foreach(target IN LISTS targets)
    get_property(earlier TARGET ${target} PROPERTY _TRUEWHEEL_TEXT_LIST)
    if(earlier)
      _truewheel_message(FATAL_ERROR "${caller}: `${target}` is already ordered by ${earlier}")
    endif()
    set_target_properties(${target} PROPERTIES _TRUEWHEEL_TEXT_LIST "${list}" _TRUEWHEEL_LINKER "${arg_LINKER}")
    _truewheel_at_end(_truewheel_order_text ${target})
  endforeach()
  _truewheel_add_placement_report("${targets}" "${list}" "${least}")
endfunction()

function(_truewheel_link_map out target)
  get_property(several GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(${out} "${CMAKE_BINARY_DIR}/truewheel/text/${target}$<${several}:-$<CONFIG>>.map" PARENT_SCOPE)
endfunction()

function(_truewheel_add_placement_report targets list least)
  _truewheel_executable(truewheel)
  foreach(path IN ITEMS truewheel CMAKE_BINARY_DIR)
    _truewheel_check_items("truewheel_prioritize_text: the path" "${${path}}")
  endforeach()
  set(command "${truewheel}" sdk placed)
  if(NOT least STREQUAL "")
    list(APPEND command "--min-placed=${least}")
  endif()
  list(APPEND command "${list}")
  foreach(target IN LISTS targets)
    _truewheel_link_map(map ${target})
    list(APPEND command "${map}")
  endforeach()

  # As part of the link, the count also runs when only that target is built. CMake allows it in its own directory.
  list(GET targets 0 first)
  get_target_property(directory ${first} BINARY_DIR)
  if(targets STREQUAL first AND directory STREQUAL CMAKE_CURRENT_BINARY_DIR)
    add_custom_command(TARGET ${first} POST_BUILD COMMAND ${command} VERBATIM)
    return()
  endif()
  set(stamp "${CMAKE_BINARY_DIR}/truewheel/text/${first}-$<CONFIG>.counted")
  add_custom_command(
    OUTPUT "${stamp}"
    COMMAND ${command}
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${targets}
    COMMENT "Counting prioritized functions"
    VERBATIM
  )
  add_custom_target(${first}_prioritized_text ALL DEPENDS "${stamp}")
endfunction()

function(_truewheel_order_text target)
  get_property(list TARGET ${target} PROPERTY _TRUEWHEEL_TEXT_LIST)
  get_property(linker TARGET ${target} PROPERTY _TRUEWHEEL_LINKER)
  _truewheel_link_closure(closure ${target})
  if(NOT linker)
    _truewheel_identify_linker(linker ${target} "${closure}")
  endif()

  set(order "${CMAKE_BINARY_DIR}/truewheel/text/${target}.${linker}")
  if(linker STREQUAL "bfd")
    set(options "LINKER:--script=${order}")
  elseif(linker STREQUAL "lld")
    set(options "LINKER:--symbol-ordering-file=${order}" "LINKER:--no-warn-symbol-ordering")
  elseif(linker STREQUAL "gold")
    set(options "LINKER:--section-ordering-file=${order}")
  else()
    string(
      CONCAT text
      "truewheel_prioritize_text: the linker of `${target}` cannot order functions: ${linker}\n"
      "Link it with GNU ld (bfd), lld or gold, or set TRUEWHEEL_PRIORITIZED_TEXT=OFF."
    )
    _truewheel_message(FATAL_ERROR "${text}")
  endif()
  if(order MATCHES ",")
    _truewheel_message(FATAL_ERROR "truewheel_prioritize_text: a linker flag cannot hold a comma: `${order}`")
  endif()
  file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/truewheel/text")
  _truewheel_run(written sdk order --linker=${linker} "--output=${order}" -- "${list}")
  _truewheel_report(truewheel_prioritize_text written TRUE FALSE)

  _truewheel_link_map(map ${target})
  list(APPEND options "LINKER:-Map=${map}")
  # Some aarch64 kernels have 64 KiB pages, and cannot load segments that are aligned to less.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    list(APPEND options "LINKER:-z,max-page-size=0x10000")
  endif()
  # With link-time optimisation, the link is where functions are given their sections.
  list(APPEND options -ffunction-sections)
  foreach(option IN LISTS options)
    string(REPLACE "," "$<COMMA>" option "${option}")
    target_link_options(${target} PRIVATE "$<HOST_LINK:${option}>")
  endforeach()
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${order}")

  foreach(member IN LISTS closure)
    get_target_property(type ${member} TYPE)
    get_target_property(imported ${member} IMPORTED)
    if(NOT imported AND (member STREQUAL target OR type MATCHES "^(STATIC|OBJECT)_LIBRARY$"))
      target_compile_options(
        ${member}
        PRIVATE
          "$<$<COMPILE_LANGUAGE:C,CXX,Fortran,HIP>:-ffunction-sections>"
          "$<$<COMPILE_LANG_AND_ID:CUDA,Clang>:-ffunction-sections>"
          "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-ffunction-sections>"
      )
    endif()
  endforeach()
endfunction()
