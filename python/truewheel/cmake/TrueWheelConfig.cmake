# scikit-build-core can only point CMake at a folder in site-packages. The package itself is in <prefix>/share, where
# CMake finds it unaided whenever <prefix>/bin is on PATH.
foreach(_truewheel_prefix IN ITEMS ../.. ../../../../..)
  set(_truewheel_config "${CMAKE_CURRENT_LIST_DIR}/${_truewheel_prefix}/share/cmake/TrueWheel/TrueWheelConfig.cmake")
  cmake_path(NORMAL_PATH _truewheel_config)
  if(EXISTS "${_truewheel_config}")
    include("${_truewheel_config}")
    return()
  endif()
endforeach()
set(TrueWheel_FOUND FALSE)
set(TrueWheel_NOT_FOUND_MESSAGE "${_truewheel_config} is missing; reinstall truewheel.")
