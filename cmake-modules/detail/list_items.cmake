# Text that a CMake list cannot hold.
#
# A list is one string with `;` between its items. CMake does not split it at a `;` that follows a backslash, or that
# has more of one square bracket than of the other before it. So the items `v[1` and `lib` read back as the one item
# `v[1;lib`, and there is no way to escape the bracket. Such text is refused by name wherever it would enter a list.
include_guard(GLOBAL)

# Sets `out` to the first piece of `text`, between semicolons, that would swallow the next item; "" when none would.
function(_truewheel_first_bad_item out text)
  set(${out} "" PARENT_SCOPE)
  while(text MATCHES "[][\\]" AND text MATCHES "^([^;]*);?(.*)$")
    set(item "${CMAKE_MATCH_1}")
    set(text "${CMAKE_MATCH_2}")
    string(REGEX REPLACE "[^[]" "" opening "${item}")
    string(REGEX REPLACE "[^]]" "" closing "${item}")
    string(LENGTH "${opening}" opening)
    string(LENGTH "${closing}" closing)
    if(NOT opening EQUAL closing OR item MATCHES "\\\\$")
      set(${out} "${item}" PARENT_SCOPE)
      return()
    endif()
  endwhile()
endfunction()

# `text` is one item or a list. `subject` says where it comes from.
function(_truewheel_check_items subject text)
  _truewheel_first_bad_item(item "${text}")
  if(NOT item STREQUAL "")
    string(
      CONCAT problem
      " ${subject} `${item}` cannot be held in a CMake list.\n"
      " Rename it so that it has as many `[` as `]`, and does not end in a backslash."
    )
    message(FATAL_ERROR "${problem}")
  endif()
endfunction()
