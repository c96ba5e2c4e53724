include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/declarations.cmake")

#[=[
truewheel_declare_library(<name> SONAME <soname> [ALIASES <name>...] [NEEDED_BY <glob>...] [SEARCH <folder>...]
                          [HEADER <header>] [OPTIONAL] [RENAME] [PRELOAD])

Declares a shared library that the wheel must carry, whether it is linked or only opened at run time: a `[[library]]` of
the manifest. The configure stops unless it is there for the target's architecture. Gives the target
`TrueWheel::<name>`, and sets `TrueWheel_<name>_FOUND`. glibc, libpython and NVIDIA's driver cannot be declared.

  SONAME     The file name to search for. A bare one, such as `libx.so`, also takes a versioned file from the folders
             that come before the loader's.
  ALIASES    Other names that `dlopen` asks for. Each is a full copy in the wheel.
  NEEDED_BY  Globs of the wheel's members that get a search path to it.
  SEARCH     Folders to try first. Then come CMAKE_LIBRARY_PATH, the library folders of CMAKE_PREFIX_PATH and
             CMAKE_FIND_ROOT_PATH, and those of the loader, inside CMAKE_SYSROOT if that is set. The manifest records
             where it was found, so that the repair bundles the file that was linked.
  HEADER     A header that must be found too. Its folder becomes the target's include path.
  OPTIONAL   A miss only sets `TrueWheel_<name>_FOUND` to false, and makes no target.
  RENAME     The bundled copy gets a hash in its name. Aliases keep theirs.
  PRELOAD    Importing the repaired package loads it, so that Python code can open it by name.

For example:

  truewheel_declare_library(numa SONAME libnuma.so.1 ALIASES libnuma.so HEADER numa.h)
  target_link_libraries(ext PRIVATE TrueWheel::numa)
#]=]
function(truewheel_declare_library name)
  set(caller truewheel_declare_library)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OPTIONAL;RENAME;PRELOAD" "SONAME;HEADER" "ALIASES;NEEDED_BY;SEARCH")
  if(NOT name MATCHES "^[A-Za-z0-9_.+-]+$" OR name STREQUAL "SONAME")
    _truewheel_message(FATAL_ERROR "${caller}: the first argument must be a name for the target, not `${name}`")
  endif()
  _truewheel_check_arguments(${caller} SONAME)
  _truewheel_check_lists(${caller} "${ARGV}" "ALIASES;NEEDED_BY;SEARCH")
  if("${arg_SONAME};${arg_ALIASES}" MATCHES "/")
    _truewheel_message(FATAL_ERROR "${caller}: SONAME and ALIASES are file names; give a folder with SEARCH")
  endif()

  _truewheel_target_flags(flags)
  _truewheel_library_folders(folders "${arg_SEARCH}")
  list(TRANSFORM folders PREPEND "--search=")
  _truewheel_run(library sdk library ${flags} ${folders} -- "${arg_SONAME}")
  set(required TRUE)
  if(arg_OPTIONAL)
    set(required FALSE)
  endif()
  _truewheel_report("${caller}(${name})" library ${required} FALSE)

  # The repair is told where this configure found it, so that it bundles the file that was linked.
  _truewheel_json(path "${library}" path)
  if(library_STATUS EQUAL 0)
    cmake_path(GET path PARENT_PATH search)
  else()
    _truewheel_absolute_folders(search "${arg_SEARCH}")
  endif()
  set(table "[[library]]\n")
  _truewheel_toml_text(name "${arg_SONAME}")
  _truewheel_toml_list(aliases "${arg_ALIASES}")
  _truewheel_toml_list(needed-by "${arg_NEEDED_BY}")
  _truewheel_toml_list(search "${search}")
  _truewheel_toml_true(optional ${arg_OPTIONAL})
  _truewheel_toml_true(rename ${arg_RENAME})
  _truewheel_toml_true(preload ${arg_PRELOAD})
  _truewheel_declare(${caller} "the library `${arg_SONAME}`" "${table}")

  if(NOT library_STATUS EQUAL 0)
    set(TrueWheel_${name}_FOUND FALSE PARENT_SCOPE)
    return()
  endif()
  _truewheel_add_library_target(${name} "${library}" "${arg_HEADER}")
  set(TrueWheel_${name}_FOUND TRUE PARENT_SCOPE)
endfunction()

function(_truewheel_absolute_folders out given)
  set(folders "")
  foreach(folder IN LISTS given)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    _truewheel_check_items("truewheel_declare_library: the folder" "${folder}")
    list(APPEND folders "${folder}")
  endforeach()
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()

# The folders to try before the loader's own: those given, then those that find_library would take from the project.
function(_truewheel_library_folders out given)
  _truewheel_check_items("truewheel_declare_library: in CMAKE_LIBRARY_PATH," "${CMAKE_LIBRARY_PATH}")
  list(APPEND given ${CMAKE_LIBRARY_PATH})
  _truewheel_absolute_folders(folders "${given}")
  string(REPLACE ":" ";" inherited "$ENV{CMAKE_PREFIX_PATH}")
  # They are split by hand, so that a lone bracket in a prefix without libraries does not hide those after it.
  set(prefixes "${CMAKE_PREFIX_PATH};${inherited};${CMAKE_FIND_ROOT_PATH};")
  while(prefixes MATCHES "^([^;]*);(.*)$")
    set(prefix "${CMAKE_MATCH_1}")
    set(prefixes "${CMAKE_MATCH_2}")
    foreach(suffix IN ITEMS "lib/${CMAKE_LIBRARY_ARCHITECTURE}" lib64 lib)
      if(prefix AND IS_DIRECTORY "${prefix}/${suffix}")
        get_filename_component(folder "${prefix}/${suffix}" ABSOLUTE)
        _truewheel_check_items("truewheel_declare_library: the folder" "${prefix}/${suffix}")
        list(APPEND folders "${folder}")
      endif()
    endforeach()
  endwhile()
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()

function(_truewheel_add_library_target name library header)
  set(target TrueWheel::${name})
  _truewheel_json(path "${library}" path)
  _truewheel_json(location "${library}" real_path)
  _truewheel_json(soname "${library}" soname)
  # The build finds it at run time in the folder of this path. In a sysroot, though, a link may lead out to the machine.
  if(NOT CMAKE_SYSROOT AND NOT CMAKE_SYSROOT_LINK)
    set(location "${path}")
  endif()
  if(TARGET ${target})
    get_target_property(earlier ${target} IMPORTED_LOCATION)
    if(NOT earlier STREQUAL location)
      _truewheel_message(FATAL_ERROR "truewheel_declare_library: ${target} already stands for ${earlier}")
    endif()
    return()
  endif()
  add_library(${target} SHARED IMPORTED GLOBAL)
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${location}")
  if(soname)
    set_target_properties(${target} PROPERTIES IMPORTED_SONAME "${soname}")
  else()
    # Linked by its path, a library without a SONAME would be asked for by that path.
    set_target_properties(${target} PROPERTIES IMPORTED_NO_SONAME TRUE)
  endif()

  if(header)
    cmake_path(GET path PARENT_PATH folder)
    set(_truewheel_include_dir NOTFOUND)
    find_path(
      _truewheel_include_dir
      "${header}"
      HINTS "${folder}/../include"
      NO_DEFAULT_PATH
      NO_CMAKE_FIND_ROOT_PATH
      NO_CACHE
    )
    find_path(_truewheel_include_dir "${header}" NO_CACHE)
    if(NOT _truewheel_include_dir)
      _truewheel_message(
        FATAL_ERROR
        "truewheel_declare_library(${name}): ${path} is there, but `${header}` is not. Install its development package."
      )
    endif()
    target_include_directories(${target} SYSTEM INTERFACE "${_truewheel_include_dir}")
  endif()
endfunction()
