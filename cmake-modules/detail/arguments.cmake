# Errors, and the checks that every public function makes of its arguments.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/list_items.cmake")

# CMake refills the lines of a message unless they are indented, which would break a command meant for pasting.
function(_truewheel_message mode text)
  string(STRIP "${text}" text)
  string(REPLACE "\n" "\n " text " ${text}")
  message(${mode} "${text}")
endfunction()

# Follows `cmake_parse_arguments(PARSE_ARGV n arg ...)`. Further arguments name the keywords that must be given.
function(_truewheel_check_arguments caller)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(JOIN arg_UNPARSED_ARGUMENTS " " unknown)
    _truewheel_message(FATAL_ERROR "${caller}: unknown arguments: ${unknown}")
  endif()
  foreach(keyword IN LISTS arg_KEYWORDS_MISSING_VALUES)
    _truewheel_message(FATAL_ERROR "${caller}: ${keyword} needs a value")
  endforeach()
  foreach(keyword IN LISTS ARGN)
    if("${arg_${keyword}}" STREQUAL "")
      _truewheel_message(FATAL_ERROR "${caller}: ${keyword} is required")
    endif()
  endforeach()
endfunction()

# A list of names swallows a misspelt keyword that follows it, so a word in capitals is taken for one.
# `words` is the caller's ARGV: only there can a backslash that ends a word be told from one that escapes a `;`.
function(_truewheel_check_lists caller words keywords)
  foreach(keyword IN LISTS keywords)
    set(rest ";${words};")
    while(rest MATCHES ";${keyword}(;.*)$")
      set(rest "${CMAKE_MATCH_1}")
      string(REGEX REPLACE ";[A-Z][A-Z_]+;.*$" "" values "${rest}")
      _truewheel_check_items("${caller}: ${keyword}" "${values}")
    endwhile()
    foreach(word IN LISTS arg_${keyword})
      if(word MATCHES "^[A-Z][A-Z_]+$")
        _truewheel_message(FATAL_ERROR "${caller}: unknown arguments: ${word}")
      endif()
    endforeach()
  endforeach()
endfunction()

# A variable, or else the environment variable of that name.
function(_truewheel_setting out name)
  set(value "${${name}}")
  if(value STREQUAL "")
    set(value "$ENV{${name}}")
  endif()
  string(STRIP "${value}" value)
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# A setting as AUTO, ON or OFF.
function(_truewheel_switch out name)
  _truewheel_setting(given ${name})
  string(TOUPPER "${given}" value)
  if(value MATCHES "^(AUTO)?$")
    set(${out} AUTO PARENT_SCOPE)
  elseif(value MATCHES "^(ON|TRUE|YES|Y|1)$")
    set(${out} ON PARENT_SCOPE)
  elseif(value MATCHES "^(OFF|FALSE|NO|N|0)$")
    set(${out} OFF PARENT_SCOPE)
  else()
    _truewheel_message(FATAL_ERROR "${name} must be AUTO, ON or OFF, not `${given}`")
  endif()
endfunction()

# Resolves an ALIAS, and refuses what is not a program or shared library that this project links.
function(_truewheel_linked_target out caller target)
  if(NOT TARGET "${target}")
    _truewheel_message(FATAL_ERROR "${caller}: `${target}` is not a target")
  endif()
  get_target_property(name "${target}" NAME)
  get_target_property(type "${target}" TYPE)
  get_target_property(imported "${target}" IMPORTED)
  if(imported OR NOT type MATCHES "^(SHARED_LIBRARY|MODULE_LIBRARY|EXECUTABLE)$")
    _truewheel_message(
      FATAL_ERROR
      "${caller}: `${target}` is not a shared library, module or executable that this project links"
    )
  endif()
  set(${out} "${name}" PARENT_SCOPE)
endfunction()

# Calls `command(word)` when the whole project has been read, so that the order of a project's calls does not matter.
# It is deferred twice, to follow the calls that the project defers itself. Repeats are dropped. `word` is a target's
# name or a number.
function(_truewheel_at_end command word)
  get_property(scheduled GLOBAL PROPERTY _TRUEWHEEL_SCHEDULED)
  if(NOT "${command}(${word})" IN_LIST scheduled)
    set_property(GLOBAL APPEND PROPERTY _TRUEWHEEL_SCHEDULED "${command}(${word})")
    set(call "cmake_language DEFER CALL ${command} [[${word}]]")
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY \"\${CMAKE_SOURCE_DIR}\" CALL ${call})")
  endif()
endfunction()
