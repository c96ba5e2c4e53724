include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/cuda_usage.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/declarations.cmake")

#[=[
truewheel_install_rpath(<target>... DESTINATION <folder> [DIRECTORIES <folder>...])

Adds to INSTALL_RPATH a path from `$ORIGIN` to every sibling wheel of the project, later ones too, so that the package
works before any repair. The paths are written as DT_RPATH, which also serves what the libraries open later.

  <target>     A shared library, module or executable that this project links.
  DESTINATION  The one given to install(TARGETS). scikit-build-core's `wheel.install-dir` is allowed for.
  DIRECTORIES  Further folders to reach, relative to site-packages.

For example:

  install(TARGETS ext DESTINATION pkg)
  truewheel_install_rpath(ext DESTINATION pkg DIRECTORIES pkg/lib)
#]=]
function(truewheel_install_rpath)
  set(caller truewheel_install_rpath)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "DESTINATION" "DIRECTORIES")
  set(targets "")
  foreach(word IN LISTS ARGV)
    if(word MATCHES "^(DESTINATION|DIRECTORIES)$")
      break()
    endif()
    _truewheel_linked_target(target ${caller} "${word}")
    list(APPEND targets ${target})
    list(POP_FRONT arg_UNPARSED_ARGUMENTS)
  endforeach()
  if("${arg_UNPARSED_ARGUMENTS}" STREQUAL "")
    unset(arg_UNPARSED_ARGUMENTS)
  endif()
  _truewheel_check_arguments(${caller} DESTINATION)
  _truewheel_check_lists(${caller} "${ARGV}" DIRECTORIES)
  if(NOT targets)
    _truewheel_message(FATAL_ERROR "${caller}: name at least one target")
  endif()
  _truewheel_path_in_wheel(origin ${caller} "${arg_DESTINATION}")

  foreach(target IN LISTS targets)
    set_property(TARGET ${target} PROPERTY _TRUEWHEEL_ORIGIN "${origin}")
    foreach(folder IN LISTS arg_DIRECTORIES)
      _truewheel_relative_path(folder ${caller} DIRECTORIES "${folder}")
      set_property(TARGET ${target} APPEND PROPERTY _TRUEWHEEL_FOLDERS "./${folder}")
    endforeach()
    _truewheel_at_end(_truewheel_set_install_rpath ${target})
  endforeach()
endfunction()

function(_truewheel_set_install_rpath target)
  _truewheel_use_cuda_links(now)
  get_property(origin TARGET ${target} PROPERTY _TRUEWHEEL_ORIGIN)
  get_property(folders TARGET ${target} PROPERTY _TRUEWHEEL_FOLDERS)
  get_property(sibling_folders GLOBAL PROPERTY _TRUEWHEEL_SIBLING_FOLDERS)
  get_property(rpath TARGET ${target} PROPERTY INSTALL_RPATH)
  foreach(folder IN LISTS folders sibling_folders)
    file(RELATIVE_PATH way "/top/${origin}" "/top/${folder}")
    string(REGEX REPLACE "/$" "" entry "$ORIGIN/${way}")
    if(entry MATCHES ":")
      _truewheel_message(FATAL_ERROR "truewheel_install_rpath: a search path cannot hold a colon: `${entry}`")
    endif()
    list(APPEND rpath "${entry}")
  endforeach()
  list(REMOVE_DUPLICATES rpath)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${rpath}" INSTALL_RPATH_USE_LINK_PATH OFF)
  # DT_RPATH, unlike DT_RUNPATH, also serves what the libraries open later, such as NVRTC's builtins.
  target_link_options(${target} PRIVATE "$<HOST_LINK:LINKER:--disable-new-dtags>")
endfunction()
