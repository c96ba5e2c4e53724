# What goes in the wheel. The executables are its scripts, so they start without Python. Installers put scripts in
# <prefix>/bin and data in <prefix>, which gives the CMake package and the man pages the places that
# `cmake --install` gives them.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME wheel)
set(licenses "${SKBUILD_METADATA_DIR}/licenses")

# A wheel cannot hold a symlink, so `repair_wheel` is a copy.
install(PROGRAMS $<TARGET_FILE:truewheel> DESTINATION "${SKBUILD_SCRIPTS_DIR}")
install(PROGRAMS $<TARGET_FILE:truewheel> DESTINATION "${SKBUILD_SCRIPTS_DIR}" RENAME repair_wheel)
install(PROGRAMS $<TARGET_FILE:patchelf> DESTINATION "${SKBUILD_SCRIPTS_DIR}" RENAME truewheel-patchelf)
target_link_options(truewheel PRIVATE -s)
target_link_options(patchelf PRIVATE -s)

install(DIRECTORY "${PROJECT_BINARY_DIR}/share/" DESTINATION "${SKBUILD_DATA_DIR}/share")
install(DIRECTORY truewheel DESTINATION . PATTERN __pycache__ EXCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/share/cmake/TrueWheel/TrueWheelConfigVersion.cmake" DESTINATION truewheel/cmake)

install(FILES "${patchelf_source}/COPYING" "${patchelf_dir}/SOURCE" DESTINATION "${licenses}/patchelf")
if(TRUEWHEEL_STATIC_LIBRARIES)
  install(DIRECTORY "${TRUEWHEEL_STATIC_LIBRARIES}/licenses/" DESTINATION "${licenses}")
endif()
