include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/declarations.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/gpu_archs.cmake")

#[=[
truewheel_declare_gpu_gap(MEMBERS <glob>... [BUILT_FOR <target>...] [CONTAINERS <count>] [GPU_ARCHS <gpu>...])

Declares GPU code that is meant to lack some of the promised GPUs: a `[[gpu-gap]]` of the manifest.

  MEMBERS     Globs of the wheel's files that have such code.
  BUILT_FOR   Only the code whose targets are all among these, such as `sm_90a compute_90a`. By default all of it.
  CONTAINERS  The most source files' code that is excused in one member. With more, none is. By default any number.
  GPU_ARCHS   The GPUs that it may lack. By default all of them.

For example:

  truewheel_declare_gpu_gap(MEMBERS pkg/_ops*.so BUILT_FOR sm_90a CONTAINERS 2 GPU_ARCHS 80 86)
#]=]
function(truewheel_declare_gpu_gap)
  set(caller truewheel_declare_gpu_gap)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "CONTAINERS" "MEMBERS;BUILT_FOR;GPU_ARCHS")
  _truewheel_check_arguments(${caller} MEMBERS)
  _truewheel_check_lists(${caller} "${ARGV}" "MEMBERS;BUILT_FOR;GPU_ARCHS")
  _truewheel_check_gpu_words(${caller} GPU_ARCHS "${arg_GPU_ARCHS}")
  set(table "[[gpu-gap]]\n")
  _truewheel_toml_list(members "${arg_MEMBERS}")
  list(JOIN arg_BUILT_FOR " " built_for)
  _truewheel_toml_text(built-for "${built_for}")
  if(DEFINED arg_CONTAINERS)
    if(NOT arg_CONTAINERS MATCHES "^[1-9][0-9]*$")
      _truewheel_message(FATAL_ERROR "${caller}: CONTAINERS must be a count, not `${arg_CONTAINERS}`")
    endif()
    string(APPEND table "containers = ${arg_CONTAINERS}\n")
  endif()
  _truewheel_toml_list(gpu-archs "${arg_GPU_ARCHS}")
  _truewheel_declare(${caller} "${table}" "${table}")
endfunction()
