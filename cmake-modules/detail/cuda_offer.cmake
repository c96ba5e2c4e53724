# The dependency provider's part in the CUDA language. It runs before any language is enabled, which is the moment to
# choose nvcc for `project(... LANGUAGES CUDA)`, but does not know yet whether the project will ask for it.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/cuda_choice.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuda_usage.cmake")

# Whether the compiler is to come from `cuda`, the answer of `_truewheel_ask_for_cuda`. Wheels without nvcc give way to
# a toolkit that has one, unless they were insisted on.
function(_truewheel_can_compile_with out cuda)
  _truewheel_switch(from_wheels TRUEWHEEL_CUDA_FROM_WHEELS)
  _truewheel_json(layout "${cuda}" layout)
  _truewheel_json(nvcc "${cuda}" components nvcc program)
  set(${out} FALSE PARENT_SCOPE)
  if(nvcc OR layout STREQUAL "toolkit" OR (layout STREQUAL "wheels" AND from_wheels STREQUAL "ON"))
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

function(_truewheel_offer_cuda_compiler)
  _truewheel_follow_cuda_links("")
  _truewheel_at_end(_truewheel_report_cuda_compiler now)
  # CMake sets this variable when it has been given no CUDA compiler, just before it searches for one.
  variable_watch(CMAKE_CUDA_COMPILER_INIT _truewheel_on_compiler_search)

  _truewheel_ask_for_cuda(cuda cudart "")
  _truewheel_can_compile_with(can_compile "${cuda}")
  if(NOT can_compile)
    return()
  endif()
  # CMake finds a toolkit unaided, but may take the one that was passed over for torch's sake.
  _truewheel_json(layout "${cuda}" layout)
  _truewheel_cuda_identity(identity "${cuda}")
  if(
    (layout STREQUAL "toolkit" AND NOT cuda_MESSAGES MATCHES " is passed over")
    OR "${_TRUEWHEEL_DECLINED_CUDA}" STREQUAL identity
  )
    return()
  endif()
  _truewheel_pin_cuda("${cuda}")
  set_property(GLOBAL PROPERTY _TRUEWHEEL_CUDA_IS_OFFER TRUE)
  set_property(GLOBAL PROPERTY _TRUEWHEEL_OFFER_LOG "${cuda_LOG}")
  _truewheel_follow_cuda_links("${cuda}")
  _truewheel_reach_cuda_from_build("${cuda}")
  return(PROPAGATE CMAKE_BUILD_RPATH)
endfunction()

# Gives the warnings about the compiler of a project that enabled the CUDA language before it found any CUDA package.
function(_truewheel_report_cuda_compiler unused)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  get_property(has_found GLOBAL PROPERTY _TRUEWHEEL_CUDA_COMPONENTS SET)
  if(has_found OR NOT "CUDA" IN_LIST languages)
    return()
  endif()
  get_property(is_offer GLOBAL PROPERTY _TRUEWHEEL_CUDA_IS_OFFER)
  get_property(cuda_LOG GLOBAL PROPERTY _TRUEWHEEL_OFFER_LOG)
  if(NOT is_offer)
    _truewheel_ask_for_cuda(cuda cudart "")
  endif()
  if(is_offer OR cuda_STATUS EQUAL 0)
    _truewheel_say_log(WARNING truewheel_find_cuda "${cuda_LOG}")
  endif()
endfunction()

function(_truewheel_on_compiler_search variable access)
  if(access STREQUAL "MODIFIED_ACCESS")
    _truewheel_explain_missing_nvcc()
  endif()
endfunction()

# Says how to get nvcc, unless a search is about to find a toolkit's. CMake's own error would speak only of PATH.
function(_truewheel_explain_missing_nvcc)
  _truewheel_switch(from_wheels TRUEWHEEL_CUDA_FROM_WHEELS)
  _truewheel_target_flags(flags)
  _truewheel_run(toolkit sdk cuda --from-wheels=OFF --components=nvcc ${flags})
  if(
    CMAKE_CUDA_COMPILER
    OR NOT "$ENV{CUDACXX}" STREQUAL ""
    OR (toolkit_STATUS EQUAL 0 AND NOT from_wheels STREQUAL "ON")
  )
    return()
  endif()
  _truewheel_ask_for_cuda(cuda "cudart;nvcc" "")
  if(cuda_STATUS EQUAL 1)
    _truewheel_say_log(STATUS truewheel_find_cuda "${cuda_LOG}")
  endif()
endfunction()
