find_package(GTest REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE truewheel_cli GTest::gmock GTest::gtest_main)
# Optimising GoogleTest's macros takes longer than running the tests does.
target_compile_options(unit_tests PRIVATE -O0)
