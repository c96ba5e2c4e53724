# Gives CUDA from pip wheels to a project that knows nothing of truewheel:
#
#   cmake -S . -B build -DCMAKE_PROJECT_TOP_LEVEL_INCLUDES=<prefix>/share/cmake/TrueWheel/TrueWheelCuda.cmake
#
# It is a dependency provider, not a find module, because projects overwrite CMAKE_MODULE_PATH.

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/TrueWheelConfig.cmake")
if(TrueWheel_NOT_FOUND_MESSAGE)
  message(FATAL_ERROR "${TrueWheel_NOT_FOUND_MESSAGE}")
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.25...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/detail/cuda_offer.cmake")

# Whether `cuda` is of a version that the arguments of find_package accept: 12.4, 12.4 EXACT, 12...13 or 12...<13.
function(_truewheel_meets_request out cuda arguments)
  _truewheel_json(version "${cuda}" version)
  string(REGEX MATCH "^([0-9]+(\\.[0-9]+)*)(\\.\\.\\.(<?)([0-9.]+))?" request "${arguments}")
  set(least "${CMAKE_MATCH_1}")
  set(is_open "${CMAKE_MATCH_4}")
  set(most "${CMAKE_MATCH_5}")
  set(${out} FALSE PARENT_SCOPE)
  if(
    version STREQUAL ""
    OR version VERSION_LESS least
    OR ("EXACT" IN_LIST arguments AND NOT "${version}." MATCHES "^${least}\\.")
  )
    return()
  endif()
  if(most STREQUAL "" OR version VERSION_LESS most OR (version VERSION_EQUAL most AND is_open STREQUAL ""))
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# The VERSION to search with, or "" when CUDA is already chosen or the usual search will do. find_package asks for a
# version or any newer, so later majors are tried in turn.
function(_truewheel_version_for_request out arguments)
  set(${out} "" PARENT_SCOPE)
  _truewheel_is_bound(is_bound)
  _truewheel_setting(chosen TRUEWHEEL_CUDA_VERSION)
  if(is_bound OR chosen OR NOT arguments MATCHES "^([0-9]+)(\\.[0-9]+)?")
    return()
  endif()
  set(least "${CMAKE_MATCH_0}")
  set(major "${CMAKE_MATCH_1}")
  _truewheel_ask_for_cuda(usual cudart "")
  _truewheel_meets_request(will_do "${usual}" "${arguments}")
  if(will_do)
    return()
  endif()
  set(candidate "${least}")
  foreach(step RANGE 1 5)
    _truewheel_ask_for_cuda(cuda cudart "${candidate}")
    if(cuda_STATUS EQUAL 0)
      set(${out} "${candidate}" PARENT_SCOPE)
      return()
    endif()
    math(EXPR candidate "${major} + ${step}")
  endforeach()
  # The hint is for torch's CUDA where that would do.
  string(REGEX MATCH "was built for CUDA ([0-9]+\\.[0-9]+)" of_torch "${usual_MESSAGES}")
  _truewheel_meets_request(will_do "{\"version\": \"${CMAKE_MATCH_1}\"}" "${arguments}")
  if(NOT usual_STATUS EQUAL 0 AND NOT (of_torch AND will_do))
    set(${out} "${least}" PARENT_SCOPE)
  endif()
endfunction()

# PyTorch runs the old FindCUDA first, which needs nvcc, and would take what the wheels lack from any toolkit in sight.
function(_truewheel_provide_old_cuda version)
  if(NOT arg_QUIET)
    _truewheel_explain_missing_nvcc()
  endif()
  _truewheel_is_bound(is_bound)
  _truewheel_ask_for_cuda(cuda cudart "${version}")
  _truewheel_can_compile_with(can_compile "${cuda}")
  if(can_compile OR is_bound OR cuda_STATUS EQUAL 2)
    set(arg_REQUIRED FALSE)
    set(arg_QUIET TRUE)
    _truewheel_take_cuda(cuda variables cudart "${version}")
  endif()
  return(PROPAGATE CMAKE_BUILD_RPATH)
endfunction()

function(_truewheel_provide_cuda_toolkit version)
  # The stock module takes any word for a component, so a list that truewheel cannot read is not an error here.
  if(arg_COMPONENTS)
    _truewheel_ask_for_cuda(named "${arg_COMPONENTS}" "${version}")
    if(named_STATUS EQUAL 2)
      set(arg_COMPONENTS "")
    endif()
  endif()
  set(components cudart ${arg_COMPONENTS})
  _truewheel_take_cuda(cuda variables "${components}" "${version}")
  if(cuda STREQUAL "")
    # What CMake would find unaided is part of a toolkit that was passed over.
    set(CUDAToolkit_BIN_DIR "${CMAKE_BINARY_DIR}/truewheel/no-cuda/bin")
    set(CUDA_CUDART "")
    file(MAKE_DIRECTORY "${CUDAToolkit_BIN_DIR}")
    set(results CUDAToolkit_BIN_DIR CUDA_CUDART)
    return(PROPAGATE results ${results})
  endif()
  # The other siblings are known when the project has been read.
  if(arg_COMPONENTS)
    _truewheel_declare_sdk("${named}" "")
  endif()
  set(results CMAKE_BUILD_RPATH)
  return(PROPAGATE results ${results})
endfunction()

# Makes the targets. CMake's own search then runs over what this has pinned, and judges the version asked for.
function(_truewheel_provide_cuda method package)
  get_property(is_our_own_call GLOBAL PROPERTY _TRUEWHEEL_IN_STOCK_SEARCH)
  if(is_our_own_call OR NOT package MATCHES "^CUDA(Toolkit)?$")
    return()
  endif()
  _truewheel_report_cuda_compiler(now)
  cmake_parse_arguments(arg "REQUIRED;QUIET;GLOBAL;MODULE;EXACT" "" "COMPONENTS;OPTIONAL_COMPONENTS" ${ARGN})
  _truewheel_version_for_request(version "${ARGN}")
  set(results CMAKE_BUILD_RPATH)
  if(package STREQUAL "CUDA")
    _truewheel_provide_old_cuda("${version}")
  else()
    _truewheel_provide_cuda_toolkit("${version}")
  endif()
  return(PROPAGATE ${results})
endfunction()

cmake_policy(POP)

set_property(GLOBAL PROPERTY _TRUEWHEEL_IS_PROVIDER TRUE)
_truewheel_offer_cuda_compiler()
cmake_language(SET_DEPENDENCY_PROVIDER _truewheel_provide_cuda SUPPORTED_METHODS FIND_PACKAGE)
