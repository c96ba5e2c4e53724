# What a project has declared, kept in global properties as the TOML of a manifest.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/tool.cmake")

function(_truewheel_toml_string out text)
  string(REPLACE "\\" "\\\\" text "${text}")
  string(REPLACE "\"" "\\\"" text "${text}")
  string(REPLACE "\n" "\\n" text "${text}")
  string(REPLACE "\r" "\\r" text "${text}")
  # A manifest would read the environment for `${`.
  string(REPLACE "\${" "$\${" text "${text}")
  set(${out} "\"${text}\"" PARENT_SCOPE)
endfunction()

# These append `key = value` to the variable `table`, unless the value is empty.
function(_truewheel_toml_text key text)
  if(NOT text STREQUAL "")
    _truewheel_toml_string(text "${text}")
    set(table "${table}${key} = ${text}\n" PARENT_SCOPE)
  endif()
endfunction()

function(_truewheel_toml_list key items)
  set(text "")
  set(separator "")
  list(REMOVE_DUPLICATES items)
  foreach(item IN LISTS items)
    _truewheel_toml_string(item "${item}")
    string(APPEND text "${separator}${item}")
    set(separator ", ")
  endforeach()
  if(NOT text STREQUAL "")
    set(table "${table}${key} = [${text}]\n" PARENT_SCOPE)
  endif()
endfunction()

function(_truewheel_toml_true key value)
  if(value)
    set(table "${table}${key} = true\n" PARENT_SCOPE)
  endif()
endfunction()

# Whoever sets TRUEWHEEL_MANIFEST repairs with that file, so no declaration may fail to reach it.
function(_truewheel_note_declaration)
  _truewheel_at_end(_truewheel_write_requested_manifest now)
endfunction()

# Keeps `table` under `subject`. The same declaration may be made again; another about the same subject may not.
function(_truewheel_declare caller subject table)
  _truewheel_note_declaration()
  get_property(earlier GLOBAL PROPERTY "_TRUEWHEEL_TABLE ${subject}")
  if(NOT earlier)
    set_property(GLOBAL PROPERTY "_TRUEWHEEL_TABLE ${subject}" "${table}")
    set_property(GLOBAL APPEND_STRING PROPERTY _TRUEWHEEL_TABLES "\n${table}")
  elseif(NOT earlier STREQUAL table)
    _truewheel_message(FATAL_ERROR "${caller}: ${subject} was already declared differently:\n${earlier}")
  endif()
endfunction()

# A later `via` for the same wheel replaces an earlier one only when `chosen` says that the project named it.
function(
  _truewheel_add_sibling
  distribution
  folder
  libraries
  via
  chosen
)
  _truewheel_note_declaration()
  set(key "_TRUEWHEEL_SIBLING ${distribution} ${folder}")
  get_property(known GLOBAL PROPERTY _TRUEWHEEL_SIBLINGS)
  if(chosen OR NOT key IN_LIST known)
    set_property(GLOBAL PROPERTY "${key} via" "${via}")
  endif()
  if(NOT key IN_LIST known)
    set_property(GLOBAL APPEND PROPERTY _TRUEWHEEL_SIBLINGS "${key}")
  endif()
  set_property(GLOBAL PROPERTY "${key} distribution" "${distribution}")
  set_property(GLOBAL PROPERTY "${key} dir" "${folder}")
  set_property(GLOBAL APPEND PROPERTY "${key} libraries" ${libraries})
  set_property(GLOBAL APPEND PROPERTY _TRUEWHEEL_SIBLING_FOLDERS "${folder}")
endfunction()

# Records the wheels and system libraries in the JSON of `sdk cuda` or `sdk rocm`.
function(_truewheel_declare_sdk sdk chosen_via)
  string(JSON count LENGTH "${sdk}" siblings)
  set(index 0)
  while(index LESS count)
    string(JSON sibling GET "${sdk}" siblings ${index})
    _truewheel_json(distribution "${sibling}" distribution)
    _truewheel_json(folder "${sibling}" dir)
    _truewheel_json(via "${sibling}" via)
    _truewheel_json_list(libraries "${sibling}" libraries)
    if(chosen_via)
      set(via "${chosen_via}")
    endif()
    _truewheel_add_sibling("${distribution}" "${folder}" "${libraries}" "${via}" "${chosen_via}")
    math(EXPR index "${index} + 1")
  endwhile()
  _truewheel_json_list(excluded "${sdk}" exclude)
  set_property(GLOBAL APPEND PROPERTY _TRUEWHEEL_EXCLUDE ${excluded})
  if(excluded)
    _truewheel_note_declaration()
  endif()
endfunction()

# `path` without `.` or a trailing slash, or "" for the top. It must stay inside site-packages.
function(_truewheel_relative_path out caller keyword path)
  cmake_path(SET normal NORMALIZE "${path}")
  string(REGEX REPLACE "(^\\.|/)$" "" normal "${normal}")
  if(IS_ABSOLUTE "${path}" OR normal MATCHES "^\\.\\.(/|$)")
    _truewheel_message(FATAL_ERROR "${caller}: ${keyword} `${path}` must be a relative path inside the wheel")
  endif()
  set(${out} "${normal}" PARENT_SCOPE)
endfunction()

# Where a DESTINATION of install() lies in the wheel. scikit-build-core's `wheel.install-dir` moves the prefix down.
function(_truewheel_path_in_wheel out caller path)
  if(SKBUILD_PLATLIB_DIR AND NOT IS_ABSOLUTE "${path}")
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY "${SKBUILD_PLATLIB_DIR}" OUTPUT_VARIABLE prefix)
    if(NOT prefix MATCHES "^(\\.\\.|$)")
      set(path "${prefix}/${path}")
    endif()
  endif()
  _truewheel_relative_path(path ${caller} DESTINATION "${path}")
  set(${out} "${path}" PARENT_SCOPE)
endfunction()
