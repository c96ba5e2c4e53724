include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/declarations.cmake")

#[=[
truewheel_declare_sibling(<distribution> DIRECTORY <folder> LIBRARIES <soname>... [VIA <requirement>])

Declares libraries that another wheel supplies: a `[[sibling]]` of the manifest. They get a search path, and are not
bundled. truewheel_find_cuda and truewheel_find_rocm declare the wheels that they use.

  <distribution>  The wheel that has them. The project must require it, or VIA.
  DIRECTORY       Their folder, relative to site-packages.
  LIBRARIES       Their names, or globs.
  VIA             A requirement of the project that brings that wheel, such as `cuda-toolkit[cudart]`.

For example:

  truewheel_declare_sibling(torch DIRECTORY torch/lib LIBRARIES libc10.so libtorch.so libtorch_cpu.so)
#]=]
function(truewheel_declare_sibling distribution)
  set(caller truewheel_declare_sibling)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DIRECTORY;VIA" "LIBRARIES")
  _truewheel_check_arguments(${caller} DIRECTORY LIBRARIES)
  _truewheel_check_lists(${caller} "${ARGV}" LIBRARIES)
  _truewheel_check_items("${caller}: the distribution" "${distribution}")
  _truewheel_relative_path(folder ${caller} DIRECTORY "${arg_DIRECTORY}")
  _truewheel_check_items("${caller}: DIRECTORY" "${folder}")
  _truewheel_add_sibling("${distribution}" "${folder}" "${arg_LIBRARIES}" "${arg_VIA}" TRUE)
endfunction()
