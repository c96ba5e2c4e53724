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
