# The TrueWheel CMake package, laid out in the build folder as it is in an install.
include(CMakePackageConfigHelpers)

set(package share/cmake/TrueWheel)
file(GLOB_RECURSE modules RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.cmake)
foreach(module IN LISTS modules)
  configure_file("${module}" "${PROJECT_BINARY_DIR}/${package}/${module}" COPYONLY)
  cmake_path(GET module PARENT_PATH folder)
  install(FILES "${module}" DESTINATION "${package}/${folder}")
endforeach()

# The package links nothing into its user, so it suits a build for any architecture.
set(version_file "${PROJECT_BINARY_DIR}/${package}/TrueWheelConfigVersion.cmake")
write_basic_package_version_file("${version_file}" COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES "${version_file}" DESTINATION "${package}")
