add_layer(cli ABOVE remote runtime sdk LIBRARIES CLI11::CLI11)

add_executable(truewheel main.cpp)
target_link_libraries(truewheel PRIVATE truewheel_cli)
set_target_properties(truewheel PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(truewheel patchelf)

# `repair_wheel` is the same executable: it looks at the name it was started under.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
file(CREATE_LINK truewheel "${PROJECT_BINARY_DIR}/bin/repair_wheel" SYMBOLIC)
install(TARGETS truewheel DESTINATION bin)
install(FILES "${PROJECT_BINARY_DIR}/bin/repair_wheel" DESTINATION bin)

# The executable prints its own man page, which is the same on every architecture. A cross build cannot run its own.
set(TRUEWHEEL_NATIVE_EXECUTABLE "" CACHE FILEPATH "A truewheel of these sources that runs here, to make the man page")
set(man_folder "${PROJECT_BINARY_DIR}/share/man/man1")
if(TRUEWHEEL_NATIVE_EXECUTABLE)
  set(man_printer "${TRUEWHEEL_NATIVE_EXECUTABLE}")
elseif(NOT CMAKE_CROSSCOMPILING)
  set(man_printer $<TARGET_FILE:truewheel>)
else()
  message(STATUS "No man page will be made: a cross build needs TRUEWHEEL_NATIVE_EXECUTABLE for it")
  file(REMOVE_RECURSE "${PROJECT_BINARY_DIR}/share/man")
  return()
endif()
file(CONFIGURE OUTPUT "${man_folder}/repair_wheel.1" CONTENT ".so man1/truewheel.1\n")
add_custom_command(
  TARGET truewheel
  POST_BUILD
  COMMAND "${man_printer}" man > "${man_folder}/truewheel.1"
  BYPRODUCTS "${man_folder}/truewheel.1"
  VERBATIM
)
install(FILES "${man_folder}/truewheel.1" "${man_folder}/repair_wheel.1" DESTINATION share/man/man1)
