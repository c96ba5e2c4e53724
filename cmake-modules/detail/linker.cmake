# Which linker links a target, for prioritized text.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/arguments.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/link_graph.cmake")

# The flags on the link line of `target` that choose a linker, in the order of that line.
function(_truewheel_linker_choosers out target language closure)
  get_target_property(type ${target} TYPE)
  string(REGEX REPLACE "(_LIBRARY|CUTABLE)$" "" kind "${type}")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  set(words "")
  foreach(
    name
    IN
    ITEMS
      CMAKE_${language}_COMPILER_ARG1
      CMAKE_${language}_FLAGS
      CMAKE_${language}_FLAGS_${config}
      CMAKE_${kind}_LINKER_FLAGS
      CMAKE_${kind}_LINKER_FLAGS_${config}
  )
    _truewheel_target_variable(text ${target} ${name})
    separate_arguments(more UNIX_COMMAND "${text}")
    list(APPEND words ${more})
  endforeach()
  get_property(text TARGET ${target} PROPERTY LINK_FLAGS)
  separate_arguments(link_flags UNIX_COMMAND "${text}")
  get_property(options TARGET ${target} PROPERTY LINK_OPTIONS)
  get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  list(APPEND words ${link_flags} ${options})
  list(POP_FRONT closure)
  foreach(dependency IN LISTS closure)
    get_property(options TARGET ${dependency} PROPERTY INTERFACE_LINK_OPTIONS)
    list(APPEND words ${options})
  endforeach()
  get_property(linker_type TARGET ${target} PROPERTY LINKER_TYPE)
  if(linker_type AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.29)
    _truewheel_target_variable(options ${target} CMAKE_${language}_USING_LINKER_${linker_type})
    list(APPEND words ${options})
  endif()
  list(APPEND words ${libraries})

  if("${words}" MATCHES "\\$<[^;]*(-fuse-ld=|--ld-path=)" OR linker_type MATCHES "\\$<")
    _truewheel_message(
      FATAL_ERROR
      "truewheel_prioritize_text: a generator expression chooses the linker of `${target}`; name it with LINKER"
    )
  endif()
  string(REGEX REPLACE "(^|;)(-B|--target|-target);" "\\1\\2=" words "${words}")
  list(TRANSFORM words REPLACE "^(SHELL:)?(-B=|-B)" "-B")
  list(TRANSFORM words REPLACE "^(SHELL:)?-target=" "--target=")
  list(TRANSFORM words REPLACE "^SHELL:(-fuse-ld=)" "\\1")
  list(FILTER words INCLUDE REGEX "^(-fuse-ld=|--ld-path=|-B|--target=|--gcc-toolchain=)")
  set(${out} "${words}" PARENT_SCOPE)
endfunction()

# Sets `out` to bfd, lld, gold or mold, or to the first line that an unknown linker says of itself. The compiler is
# asked, because `ld` on PATH is the build machine's and a flag or a symlink can put any linker behind that name.
function(_truewheel_identify_linker out target closure)
  foreach(language IN ITEMS CXX C Fortran)
    _truewheel_target_variable(compiler ${target} CMAKE_${language}_COMPILER)
    _truewheel_target_variable(loaded ${target} CMAKE_${language}_COMPILER_LOADED)
    if(loaded)
      _truewheel_linker_choosers(flags ${target} ${language} "${closure}")
      _truewheel_target_variable(triple ${target} CMAKE_${language}_COMPILER_TARGET)
      if(triple AND CMAKE_${language}_COMPILER_ID MATCHES "Clang")
        list(PREPEND flags "--target=${triple}")
      endif()
      _truewheel_target_variable(first_argument ${target} CMAKE_${language}_COMPILER_ARG1)
      separate_arguments(first_argument UNIX_COMMAND "${first_argument}")
      break()
    endif()
  endforeach()
  if(NOT loaded)
    _truewheel_message(FATAL_ERROR "truewheel_prioritize_text: enable C or CXX, or name the linker with LINKER")
  endif()
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env LC_ALL=C ${compiler} ${first_argument} ${flags} -nostdlib -shared -Wl,--version
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}/CMakeFiles"
    OUTPUT_VARIABLE version
    ERROR_VARIABLE errors
  )
  # lld and mold say that they are compatible with GNU ld, so they are tested first.
  if(version MATCHES "(^|\n)mold ")
    set(linker mold)
  elseif(version MATCHES "LLD ")
    set(linker lld)
  elseif(version MATCHES "(^|\n)GNU gold ")
    set(linker gold)
  elseif(version MATCHES "(^|\n)GNU ld ")
    set(linker bfd)
  else()
    string(STRIP "${version}\n${errors}" linker)
  endif()
  set(${out} "${linker}" PARENT_SCOPE)
endfunction()
