include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/cuda_usage.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/declarations.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/gpu_archs.cmake")

#[=[
truewheel_write_manifest([<file>] [PROFILE <name>] [LIB_DIR <folder>] [KEEP_NAMES] [EXCLUDE <soname>...]
                         [OPTIONAL_MEMBERS <glob>...] [GPU_ARCHS <gpu>... | NO_GPU_ARCHS] [MAX_SIZE <size>])

Writes all of the project's declarations, later ones too, as the manifest that `truewheel repair --manifest` takes.

  <file>            Relative to the current build folder. By default TRUEWHEEL_MANIFEST, and then truewheel.toml in the
                    top build folder. A file that this function did not write is never replaced.
  PROFILE           A profile to extend.
  LIB_DIR           The folder in the wheel for bundled libraries; `<name>.libs` by default.
  KEEP_NAMES        Bundled libraries get no hash in their names: `rename = false`.
  EXCLUDE           Globs of libraries that the user's system supplies.
  OPTIONAL_MEMBERS  Globs of members that are loaded only on request, whose unmet needs are warnings.
  GPU_ARCHS         The GPUs that the wheel promises. By default those that all of the project's CUDA or HIP libraries
                    are compiled for, as detail/gpu_archs.cmake explains. Only with that default may the wheel turn out
                    to have no GPU code.
  NO_GPU_ARCHS      Promises no GPU.
  MAX_SIZE          The most that the wheel's file may weigh, such as `100MB` or `2GiB`.

TRUEWHEEL_MANIFEST is a CMake or an environment variable, relative to the top source folder, and lets the manifest
outlive a temporary build folder. When it is set and anything was declared, that file is always written: beside a
<file>, with the options of the last call, and also when there is no call.

For example:

  truewheel_write_manifest(EXCLUDE libmpi.so.40)
#]=]
function(truewheel_write_manifest)
  set(caller truewheel_write_manifest)
  cmake_parse_arguments(
    PARSE_ARGV 0
    arg
    "KEEP_NAMES;NO_GPU_ARCHS"
    "PROFILE;LIB_DIR;MAX_SIZE"
    "EXCLUDE;OPTIONAL_MEMBERS;GPU_ARCHS"
  )
  _truewheel_setting(path TRUEWHEEL_MANIFEST)
  # Build backends run in the project's folder, so that is what a relative setting means to whoever made it.
  set(base "${CMAKE_SOURCE_DIR}")
  if(ARGC GREATER 0 AND NOT ARGV0 MATCHES "^[A-Z_]*$")
    set(base "${CMAKE_CURRENT_BINARY_DIR}")
    list(POP_FRONT arg_UNPARSED_ARGUMENTS path)
    if("${arg_UNPARSED_ARGUMENTS}" STREQUAL "")
      unset(arg_UNPARSED_ARGUMENTS)
    endif()
  elseif(path STREQUAL "")
    set(path "${CMAKE_BINARY_DIR}/truewheel.toml")
  endif()
  _truewheel_check_arguments(${caller})
  _truewheel_check_lists(${caller} "${ARGV}" "EXCLUDE;OPTIONAL_MEMBERS;GPU_ARCHS")
  _truewheel_check_gpu_words(${caller} GPU_ARCHS "${arg_GPU_ARCHS}")
  if(arg_NO_GPU_ARCHS AND DEFINED arg_GPU_ARCHS)
    _truewheel_message(FATAL_ERROR "${caller}: give GPU_ARCHS or NO_GPU_ARCHS, not both")
  endif()
  cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY "${base}" NORMALIZE)

  set(table "")
  _truewheel_toml_text(profile "${arg_PROFILE}")
  _truewheel_toml_text(lib-dir "${arg_LIB_DIR}")
  if(arg_KEEP_NAMES)
    string(APPEND table "rename = false\n")
  endif()
  _truewheel_toml_list(optional-members "${arg_OPTIONAL_MEMBERS}")
  _truewheel_toml_list(gpu-archs "${arg_GPU_ARCHS}")
  _truewheel_toml_text(max-size "${arg_MAX_SIZE}")
  set(sets_gpus FALSE)
  if(arg_NO_GPU_ARCHS OR DEFINED arg_GPU_ARCHS)
    set(sets_gpus TRUE)
  endif()

  string(MD5 id "${path}")
  set_property(GLOBAL PROPERTY _TRUEWHEEL_MANIFEST_${id}_PATH "${path}")
  set_property(GLOBAL PROPERTY _TRUEWHEEL_MANIFEST_${id}_KEYS "${table}")
  set_property(GLOBAL PROPERTY _TRUEWHEEL_MANIFEST_${id}_EXCLUDE "${arg_EXCLUDE}")
  set_property(GLOBAL PROPERTY _TRUEWHEEL_MANIFEST_${id}_SETS_GPUS ${sets_gpus})
  set_property(GLOBAL APPEND PROPERTY _TRUEWHEEL_EXCLUDED_BY_CALLS ${arg_EXCLUDE})
  set_property(GLOBAL PROPERTY _TRUEWHEEL_LAST_MANIFEST ${id})
  _truewheel_at_end(_truewheel_write_manifest_now ${id})
  _truewheel_note_declaration()
endfunction()

# Writes the file that TRUEWHEEL_MANIFEST names, with the options of the project's last call, unless a call writes it.
function(_truewheel_write_requested_manifest unused)
  _truewheel_setting(path TRUEWHEEL_MANIFEST)
  if(path STREQUAL "")
    return()
  endif()
  cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY "${CMAKE_SOURCE_DIR}" NORMALIZE)
  string(MD5 id "${path}")
  get_property(has_call GLOBAL PROPERTY _TRUEWHEEL_MANIFEST_${id}_PATH SET)
  if(has_call)
    return()
  endif()
  # The variable is also how a repair is given a manifest that a person wrote, and this project asked for no other.
  get_property(has_declared GLOBAL PROPERTY _TRUEWHEEL_HAS_DECLARED)
  _truewheel_may_replace(may_replace "${path}")
  if(NOT has_declared AND NOT may_replace)
    message(STATUS "The linked CUDA libraries are not added to ${path}, which truewheel did not write")
    return()
  endif()
  get_property(last GLOBAL PROPERTY _TRUEWHEEL_LAST_MANIFEST)
  foreach(part IN ITEMS KEYS EXCLUDE SETS_GPUS)
    get_property(value GLOBAL PROPERTY _TRUEWHEEL_MANIFEST_${last}_${part})
    set_property(GLOBAL PROPERTY _TRUEWHEEL_MANIFEST_${id}_${part} "${value}")
  endforeach()
  set_property(GLOBAL PROPERTY _TRUEWHEEL_MANIFEST_${id}_PATH "${path}")
  _truewheel_write_manifest_now(${id})
endfunction()

# Appends the default promise to `table`. CMake cannot tell whether the GPU code ends up in the wheel.
function(_truewheel_toml_default_gpu_archs id)
  get_property(sets_gpus GLOBAL PROPERTY _TRUEWHEEL_MANIFEST_${id}_SETS_GPUS)
  if(sets_gpus)
    return()
  endif()
  _truewheel_project_gpu_archs(archs)
  _truewheel_toml_list(gpu-archs "${archs}")
  _truewheel_toml_true(optional-gpu-code "${archs}")
  set(table "${table}" PARENT_SCOPE)
endfunction()

# TRUEWHEEL_MANIFEST may name a pyproject.toml or a manifest that a person wrote. `out`_TEXT is what the file holds.
function(_truewheel_may_replace out path)
  set(text "")
  if(EXISTS "${path}" AND NOT IS_DIRECTORY "${path}")
    file(READ "${path}" text)
  endif()
  set(${out} FALSE PARENT_SCOPE)
  if(text MATCHES "^(# Written by truewheel_write_manifest|$)" AND NOT IS_DIRECTORY "${path}")
    set(${out} TRUE PARENT_SCOPE)
  endif()
  set(${out}_TEXT "${text}" PARENT_SCOPE)
endfunction()

function(_truewheel_write_manifest_now id)
  _truewheel_use_cuda_links(now)
  set(heading "# Written by truewheel_write_manifest. The next configure replaces it.\n")
  get_property(path GLOBAL PROPERTY _TRUEWHEEL_MANIFEST_${id}_PATH)
  get_property(keys GLOBAL PROPERTY _TRUEWHEEL_MANIFEST_${id}_KEYS)
  get_property(excluded GLOBAL PROPERTY _TRUEWHEEL_MANIFEST_${id}_EXCLUDE)
  get_property(system_libraries GLOBAL PROPERTY _TRUEWHEEL_EXCLUDE)
  get_property(tables GLOBAL PROPERTY _TRUEWHEEL_TABLES)
  get_property(siblings GLOBAL PROPERTY _TRUEWHEEL_SIBLINGS)

  set(table "${heading}${keys}")
  _truewheel_toml_default_gpu_archs(${id})
  list(APPEND excluded ${system_libraries})
  _truewheel_toml_list(exclude "${excluded}")
  string(APPEND table "${tables}")
  foreach(sibling IN LISTS siblings)
    string(APPEND table "\n[[sibling]]\n")
    foreach(key IN ITEMS distribution via dir)
      get_property(value GLOBAL PROPERTY "${sibling} ${key}")
      _truewheel_toml_text(${key} "${value}")
    endforeach()
    get_property(ways GLOBAL PROPERTY "${sibling} ways")
    _truewheel_toml_list(via "${ways}")
    get_property(libraries GLOBAL PROPERTY "${sibling} libraries")
    _truewheel_toml_list(libraries "${libraries}")
    get_property(is_optional GLOBAL PROPERTY "${sibling} optional")
    _truewheel_toml_true(optional "${is_optional}")
  endforeach()

  _truewheel_may_replace(may_replace "${path}")
  if(IS_DIRECTORY "${path}")
    _truewheel_message(FATAL_ERROR "truewheel_write_manifest: `${path}` is a folder; name a file")
  elseif(NOT may_replace)
    _truewheel_message(
      FATAL_ERROR
      "truewheel_write_manifest: `${path}` was not written by this function and is left alone.\nName another file, in the call or in TRUEWHEEL_MANIFEST."
    )
  endif()
  if(NOT may_replace_TEXT STREQUAL table)
    file(WRITE "${path}.part" "${table}")
    file(RENAME "${path}.part" "${path}")
  endif()
  message(STATUS "Wrote the truewheel manifest: ${path}")
endfunction()
