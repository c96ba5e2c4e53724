cmake_minimum_required(VERSION 3.25)
project(truewheel VERSION 0.1.0 LANGUAGES C CXX)

option(TRUEWHEEL_DEVELOPER "Build the unit tests and make warnings fatal" OFF)
option(TRUEWHEEL_FATAL_WARNINGS "Make warnings fatal" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The build folder has the shape of an install (bin/, libexec/, share/), so it can be used in place.
include(cmake/Dependencies.cmake)
include(cmake/Patchelf.cmake)
include(cmake/Embed.cmake)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 sees overlaps and uninitialised bytes inside std::string and std::optional that are not there.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(TRUEWHEEL_DEVELOPER OR TRUEWHEEL_FATAL_WARNINGS)
  add_compile_options(-Werror)
endif()

add_subdirectory(bundler)
add_subdirectory(repair)
add_subdirectory(cmake-modules)
if(SKBUILD)
  add_subdirectory(python)
endif()
if(TRUEWHEEL_DEVELOPER)
  add_subdirectory(tests)
endif()

install(FILES LICENSE DESTINATION share/truewheel/licenses)
