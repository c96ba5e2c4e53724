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

# No language is enabled yet, so this is the moment to choose nvcc for `project(... LANGUAGES CUDA)`.
function(_truewheel_offer_cuda_compiler)
  _truewheel_ask_for_cuda(cuda "cudart" "")
  _truewheel_json(layout "${cuda}" layout)
  if(layout STREQUAL "wheels")
    _truewheel_pin_cuda("${cuda}")
    _truewheel_reach_cuda_from_build("${cuda}")
    return(PROPAGATE CMAKE_BUILD_RPATH)
  endif()
endfunction()

# The VERSION to search with, or "" when CUDA is already chosen or the usual search will do. find_package asks for a
# version or any newer, so later majors are tried in turn.
function(_truewheel_version_for_request out arguments)
  set(${out} "" PARENT_SCOPE)
  get_property(pinned GLOBAL PROPERTY _TRUEWHEEL_CUDA_SERIES)
  _truewheel_setting(chosen TRUEWHEEL_CUDA_VERSION)
  if(pinned OR chosen OR NOT arguments MATCHES "^([0-9]+)(\\.[0-9]+)?")
    return()
  endif()
  set(least "${CMAKE_MATCH_0}")
  set(major "${CMAKE_MATCH_1}")
  _truewheel_ask_for_cuda(usual cudart "")
  _truewheel_json(version "${usual}" version)
  if(usual_STATUS EQUAL 0 AND version VERSION_GREATER_EQUAL least)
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
  if(NOT usual_STATUS EQUAL 0)
    set(${out} "${least}" PARENT_SCOPE)
  endif()
endfunction()

# Makes the targets. CMake's own search then runs over what this has pinned, and judges the version asked for.
function(_truewheel_provide_cuda method package)
  get_property(is_our_own_call GLOBAL PROPERTY _TRUEWHEEL_IN_STOCK_SEARCH)
  if(is_our_own_call OR NOT package MATCHES "^CUDA(Toolkit)?$")
    return()
  endif()
  _truewheel_version_for_request(version "${ARGN}")
  set(switches "")
  if(version)
    set(switches VERSION ${version})
  endif()
  # PyTorch runs the old FindCUDA first, which would take what the wheels lack from any toolkit in sight.
  if(package STREQUAL "CUDA")
    truewheel_find_cuda(QUIET ${switches})
    return()
  endif()
  cmake_parse_arguments(arg "REQUIRED;QUIET;GLOBAL;MODULE;EXACT" "" "COMPONENTS;OPTIONAL_COMPONENTS" ${ARGN})
  # The stock module takes any word for a component, so a list that truewheel cannot read is not an error here.
  _truewheel_ask_for_cuda(cuda "cudart;${arg_COMPONENTS}" "${version}")
  if(cuda_STATUS EQUAL 2)
    set(arg_COMPONENTS "")
  endif()
  foreach(switch IN ITEMS REQUIRED QUIET GLOBAL)
    if(arg_${switch})
      list(APPEND switches ${switch})
    endif()
  endforeach()
  truewheel_find_cuda(${switches} COMPONENTS cudart ${arg_COMPONENTS})
  if(NOT CUDAToolkit_FOUND)
    # What CMake would find unaided is part of a toolkit that was passed over.
    file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/truewheel/no-cuda/bin")
    set(CUDAToolkit_BIN_DIR "${CMAKE_BINARY_DIR}/truewheel/no-cuda/bin" PARENT_SCOPE)
    set(CUDA_CUDART "" PARENT_SCOPE)
  endif()
endfunction()

cmake_policy(POP)

_truewheel_offer_cuda_compiler()
cmake_language(SET_DEPENDENCY_PROVIDER _truewheel_provide_cuda SUPPORTED_METHODS FIND_PACKAGE)
