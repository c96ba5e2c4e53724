include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/cuda_choice.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/cuda_usage.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/declarations.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/sdk_targets.cmake")

#[=[
truewheel_find_cuda([REQUIRED] [QUIET] [GLOBAL] [VERSION <major>[.<minor>]] [VIA <requirement>]
                    [COMPONENTS <component>...])

Finds CUDA in a toolkit or in pip wheels, never in both. One build uses one CUDA, and later calls of
find_package(CUDAToolkit) get the same. To have nvcc from a wheel (CUDA 13 and later), ask for it before
enable_language(CUDA) or find_package(Torch).

  REQUIRED    A miss stops the configure. Otherwise it is reported, and the `_FOUND` variables are false.
  QUIET       Reports neither a miss nor what was found. Warnings are still given.
  GLOBAL      The targets can be seen in every directory.
  VERSION     That major, and at least that minor. By default TRUEWHEEL_CUDA_VERSION, or else the major of an installed
              torch. Without those it is needed where the wheels of two majors are installed.
  VIA         The entry of the project's `dependencies` that brings the wheels. By default `cuda-toolkit[<extra>]`, or
              each wheel by its own name.
  COMPONENTS  What the project uses; `cudart` by default. List every library that is linked: only the wheels of these
              become siblings in the manifest. An unknown name prints those that are known.

It gives the `CUDA::` targets and `CUDAToolkit_*` variables of CMake's own module, and a target for each component that
the module lacks, such as `CUDA::nccl` and `CUDA::ptxas`. Without a driver, `CUDA::cuda_driver` is a generated stub. It
also sets `TrueWheel_CUDA_` followed by:

  FOUND, VERSION          Whether CUDA was found, and its version.
  LAYOUT                  `wheels` or `toolkit`.
  HOME                    A tree of links in the build folder that serves as CUDA_HOME.
  <component>_FOUND       True for each usable component, asked for or not.
  <component>_EXECUTABLE  The path of `nvcc` or `ptxas`.

These steer the search. Each is a CMake variable or, failing that, an environment variable:

  TRUEWHEEL_CUDA_FROM_WHEELS  AUTO, the default, takes a toolkit that suits torch if there is one. ON takes only wheels,
                              and OFF never does.
  TRUEWHEEL_CUDA_DRIVER       libcuda.so.1 or its folder; `stub` ignores the machine's driver.
  TRUEWHEEL_SITE_PACKAGES     Folders to find wheels in. By default `sys.path` of Python_EXECUTABLE, or of `python3`.
  CUDAToolkit_ROOT            The toolkit to use.

For example:

  truewheel_find_cuda(REQUIRED COMPONENTS cudart cublas nccl)
  target_link_libraries(ext PRIVATE CUDA::cudart CUDA::cublas CUDA::nccl)
#]=]
function(truewheel_find_cuda)
  cmake_parse_arguments(PARSE_ARGV 0 arg "REQUIRED;QUIET;GLOBAL" "VERSION;VIA" "COMPONENTS")
  _truewheel_check_arguments(truewheel_find_cuda)
  if(NOT arg_COMPONENTS)
    set(arg_COMPONENTS cudart)
  endif()
  _truewheel_take_cuda(cuda variables "${arg_COMPONENTS}" "${arg_VERSION}")
  if(NOT cuda STREQUAL "")
    _truewheel_declare_sdk("${cuda}" "${arg_VIA}")
  endif()
  return(PROPAGATE ${variables})
endfunction()

# Finds CUDA and makes its targets, as the caller's arg_REQUIRED, arg_QUIET and arg_GLOBAL say. Sets `out` to the JSON
# of `sdk cuda`, or to "" for a miss. Sets the result variables too, and `out_variables` to their names.
function(_truewheel_take_cuda out out_variables components version)
  _truewheel_ask_for_cuda(answer "${components}" "${version}")
  _truewheel_report(truewheel_find_cuda answer ${arg_REQUIRED} ${arg_QUIET})
  if(NOT answer_STATUS EQUAL 0)
    set(${out} "" PARENT_SCOPE)
    set(${out_variables} CUDAToolkit_FOUND TrueWheel_CUDA_FOUND PARENT_SCOPE)
    set(CUDAToolkit_FOUND FALSE PARENT_SCOPE)
    set(TrueWheel_CUDA_FOUND FALSE PARENT_SCOPE)
    return()
  endif()
  if(NOT arg_QUIET)
    _truewheel_announce_sdk("${answer}" CUDA)
  endif()

  set(scope "")
  if(arg_GLOBAL)
    set(scope GLOBAL)
  endif()
  _truewheel_pin_cuda("${answer}")
  _truewheel_reach_cuda_from_build("${answer}")
  _truewheel_run_stock_cuda_module(stock_variables "${answer}" "${scope}")
  _truewheel_even_out_cuda_targets("${answer}")
  _truewheel_add_sdk_targets("${answer}" CUDA "${CUDAToolkit_INCLUDE_DIRS}" "${scope}")
  string(TOLOWER "${components}" components)
  set_property(GLOBAL APPEND PROPERTY _TRUEWHEEL_CUDA_COMPONENTS ${components})
  _truewheel_follow_cuda_links("${answer}")
  _truewheel_sdk_variables(own_variables "${answer}" TrueWheel_CUDA)
  set(${out} "${answer}" PARENT_SCOPE)
  set(${out_variables} ${stock_variables} ${own_variables} CMAKE_BUILD_RPATH PARENT_SCOPE)
  return(PROPAGATE ${stock_variables} ${own_variables} CMAKE_BUILD_RPATH)
endfunction()

# Runs FindCUDAToolkit where it can see only the chosen CUDA. Sets its variables in the caller; `out` names them.
function(_truewheel_run_stock_cuda_module out cuda scope)
  _truewheel_cuda_root(CUDAToolkit_ROOT "${cuda}")
  foreach(
    place
    IN
    ITEMS PACKAGE_ROOT CMAKE CMAKE_ENVIRONMENT SYSTEM_ENVIRONMENT CMAKE_SYSTEM
  )
    set(CMAKE_FIND_USE_${place}_PATH OFF)
  endforeach()
  foreach(kind IN ITEMS LIBRARY INCLUDE PROGRAM)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} NEVER)
  endforeach()
  set(CMAKE_MODULE_PATH "")
  # The module reads the version from nvcc or a version file, and a toolkit may have neither.
  _truewheel_json(CUDAToolkit_VERSION "${cuda}" version)
  string(REPLACE "." ";" numbers "${CUDAToolkit_VERSION}")
  list(POP_FRONT numbers CUDAToolkit_VERSION_MAJOR CUDAToolkit_VERSION_MINOR CUDAToolkit_VERSION_PATCH)
  set(CUDAToolkit_rt_LIBRARY rt)
  set(cuda_path "$ENV{CUDA_PATH}")
  unset(ENV{CUDA_PATH})
  set_property(GLOBAL PROPERTY _TRUEWHEEL_IN_STOCK_SEARCH TRUE)
  find_package(CUDAToolkit MODULE QUIET ${scope})
  set_property(GLOBAL PROPERTY _TRUEWHEEL_IN_STOCK_SEARCH FALSE)
  set(ENV{CUDA_PATH} "${cuda_path}")
  if(NOT CUDAToolkit_FOUND)
    _truewheel_message(FATAL_ERROR "truewheel_find_cuda: CMake's FindCUDAToolkit does not accept ${CUDAToolkit_ROOT}")
  endif()

  # A library that is NOTFOUND would be looked for again by the next find_package, in any toolkit. An empty one is not.
  get_cmake_property(entries CACHE_VARIABLES)
  list(FILTER entries INCLUDE REGEX "^CUDA_([a-z].*|OpenCL)_LIBRARY$")
  foreach(entry IN LISTS entries)
    if(NOT ${entry})
      set(${entry} "" CACHE INTERNAL "")
    endif()
  endforeach()

  get_cmake_property(variables VARIABLES)
  list(FILTER variables INCLUDE REGEX "^CUDAToolkit_")
  list(FILTER variables EXCLUDE REGEX "^CUDAToolkit_(ROOT|rt_LIBRARY)$")
  set(${out} ${variables})
  return(PROPAGATE ${out} ${variables})
endfunction()

# Removes differences between releases of CMake.
function(_truewheel_even_out_cuda_targets cuda)
  # In 3.25 NVRTC links the driver, which it does not need; a module would then not load on a machine without one.
  if(TARGET CUDA::nvrtc)
    get_target_property(nvrtc CUDA::nvrtc NAME)
    get_property(libraries TARGET ${nvrtc} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(REMOVE_ITEM libraries CUDA::cuda_driver)
    # From 3.27 to 3.30 it links its builtins, whose name would tie a module to one minor release of the wheel.
    _truewheel_json(layout "${cuda}" layout)
    if(layout STREQUAL "wheels" AND "CUDA::nvrtc_builtins" IN_LIST libraries)
      get_property(behind_builtins TARGET CUDA::nvrtc_builtins PROPERTY INTERFACE_LINK_LIBRARIES)
      list(TRANSFORM behind_builtins REPLACE "^.+$" "$<LINK_ONLY:\\0>")
      list(REMOVE_ITEM libraries CUDA::nvrtc_builtins)
      list(APPEND libraries ${behind_builtins})
    endif()
    set_property(TARGET ${nvrtc} PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
  endif()

  # CUDA 13 keeps Thrust and CUB in include/cccl, which only recent releases add, and only with nvcc.
  list(GET CUDAToolkit_INCLUDE_DIRS 0 include_dir)
  if(IS_DIRECTORY "${include_dir}/cccl" AND NOT "${include_dir}/cccl" IN_LIST CUDAToolkit_INCLUDE_DIRS)
    set(CUDAToolkit_INCLUDE_DIRS ${CUDAToolkit_INCLUDE_DIRS} "${include_dir}/cccl" PARENT_SCOPE)
    get_directory_property(targets IMPORTED_TARGETS)
    list(FILTER targets INCLUDE REGEX "^CUDA(Toolkit)?::")
    foreach(target IN LISTS targets)
      set_property(TARGET ${target} APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${include_dir}/cccl")
    endforeach()
  endif()
endfunction()
