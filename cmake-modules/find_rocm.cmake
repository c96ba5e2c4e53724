include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/declarations.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/sdk_targets.cmake")

#[=[
truewheel_find_rocm([REQUIRED] [QUIET] [GLOBAL] [VERSION <major>[.<minor>]] [VIA <requirement>]
                    [COMPONENTS <component>...])

Finds ROCm in a native install or in TheRock's wheels, and gives a target `ROCm::<component>` for host code. The install
joins CMAKE_PREFIX_PATH, so that ROCm's own packages, such as `hip`, are found in the same place. It does not set up the
HIP language.

  REQUIRED    A miss stops the configure. Otherwise it is reported, and the `_FOUND` variables are false.
  QUIET       Reports neither a miss nor what was found. Warnings are still given.
  GLOBAL      The targets can be seen in every directory.
  VERSION     That major, and at least that minor. By default TRUEWHEEL_ROCM_VERSION.
  VIA         The entry of the project's `dependencies` that brings the wheels. By default `rocm`, with the extra that
              has each.
  COMPONENTS  What the project uses; `hip` by default. The wheels of these become siblings in the manifest. An unknown
              name prints those that are known.

It sets `TrueWheel_ROCM_` followed by:

  FOUND, VERSION          Whether ROCm was found, and its version.
  LAYOUT                  `wheels`, `classic`, `therock` or `system`.
  HOME                    A tree of links in the build folder that serves as ROCM_HOME.
  GPU_TARGETS             The GPUs that the installed kernel libraries were built for.
  <component>_FOUND       True for each usable component, asked for or not.
  <component>_EXECUTABLE  The path of `hipcc`.

These steer the search. Each is a CMake variable or, failing that, an environment variable:

  TRUEWHEEL_ROCM_FROM_WHEELS  AUTO, the default, takes a native install if there is one. ON takes only wheels, and OFF
                              never does.
  TRUEWHEEL_SITE_PACKAGES     As for truewheel_find_cuda.
  ROCM_PATH                   The native install to use.

For example:

  truewheel_find_rocm(REQUIRED COMPONENTS hip rocblas)
  target_link_libraries(ext PRIVATE ROCm::hip ROCm::rocblas)
#]=]
function(truewheel_find_rocm)
  cmake_parse_arguments(PARSE_ARGV 0 arg "REQUIRED;QUIET;GLOBAL" "VERSION;VIA" "COMPONENTS")
  _truewheel_check_arguments(truewheel_find_rocm)
  if(NOT arg_COMPONENTS)
    set(arg_COMPONENTS hip)
  endif()
  _truewheel_sdk_flags(flags rocm "${arg_COMPONENTS}" "${arg_VERSION}")
  _truewheel_switch(from_wheels TRUEWHEEL_ROCM_FROM_WHEELS)
  if(ROCM_PATH AND NOT from_wheels STREQUAL "ON")
    list(APPEND flags "--root=${ROCM_PATH}")
  endif()
  _truewheel_run(rocm sdk rocm --from-wheels=${from_wheels} ${flags})
  _truewheel_report(truewheel_find_rocm rocm ${arg_REQUIRED} ${arg_QUIET})
  if(NOT rocm_STATUS EQUAL 0)
    set(TrueWheel_ROCM_FOUND FALSE PARENT_SCOPE)
    return()
  endif()
  if(NOT arg_QUIET)
    _truewheel_announce_sdk("${rocm}" ROCm)
  endif()

  set(scope "")
  if(arg_GLOBAL)
    set(scope GLOBAL)
  endif()
  _truewheel_add_sdk_targets("${rocm}" ROCm "" "${scope}")
  _truewheel_declare_sdk("${rocm}" "${arg_VIA}")
  _truewheel_sdk_variables(variables "${rocm}" TrueWheel_ROCM)
  _truewheel_json_list(TrueWheel_ROCM_GPU_TARGETS "${rocm}" gpu_targets)

  _truewheel_json(prefix "${rocm}" root)
  if(NOT prefix)
    set(prefix "${TrueWheel_ROCM_HOME}")
  endif()
  _truewheel_check_items("ROCm's folder" "${prefix}")
  # /usr is searched anyway, and in front it would hide the project's own prefixes.
  if(NOT prefix MATCHES "/usr$" AND NOT prefix IN_LIST CMAKE_PREFIX_PATH)
    set(CMAKE_PREFIX_PATH "${prefix}" ${CMAKE_PREFIX_PATH} PARENT_SCOPE)
  endif()
  return(PROPAGATE ${variables} TrueWheel_ROCM_GPU_TARGETS)
endfunction()
