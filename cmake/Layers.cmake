# add_layer(<name> [ABOVE <layer>...] [LIBRARIES <target>...])
#
# Makes the library truewheel_<name> from every source below the current folder. ABOVE names the layers that it may
# use; `ci/lint layers` holds the includes to the same order.
#
# A layer is compiled as a few large files (a unity build), since parsing the same headers and optimising the same
# templates for each source took most of the time. Names in unnamed namespaces must therefore be unique in a layer.
# Configure with -DCMAKE_UNITY_BUILD=OFF to compile each source on its own.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile the sources of a layer together")

function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ABOVE;LIBRARIES")
  list(TRANSFORM arg_ABOVE PREPEND truewheel_)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(truewheel_${name} STATIC ${sources})
  target_link_libraries(truewheel_${name} PUBLIC ${arg_ABOVE} ${arg_LIBRARIES})
  set_target_properties(truewheel_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
endfunction()
