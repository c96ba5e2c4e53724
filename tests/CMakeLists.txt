find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE truewheel_remote truewheel_sdk GTest::gmock GTest::gtest_main)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
# Optimising GoogleTest's macros takes longer than running the tests does.
target_compile_options(unit_tests PRIVATE -O0)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit TIMEOUT 300)

add_executable(edit_files formats/elf/edit_files.cpp)
target_link_libraries(edit_files PRIVATE truewheel_formats)

# One test for each folder of scenarios. Within it, pytest.ini gives each scenario a timeout of its own.
file(GLOB_RECURSE folders RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS test_*.py)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders python) # All of its scenarios are slow.
foreach(folder IN LISTS folders)
  add_test(
    NAME scenarios.${folder}
    COMMAND "${PROJECT_SOURCE_DIR}/build/venv/bin/python" -m pytest tests/${folder}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  )
  set_tests_properties(
    scenarios.${folder}
    PROPERTIES LABELS scenario TIMEOUT 3600 ENVIRONMENT "TRUEWHEEL_PREFIX=${PROJECT_BINARY_DIR}"
  )
endforeach()
