file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(truewheel_bundler STATIC ${sources})
target_include_directories(truewheel_bundler PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(truewheel_bundler SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")
target_compile_definitions(truewheel_bundler PUBLIC "TRUEWHEEL_VERSION=\"${PROJECT_VERSION}\"" _FILE_OFFSET_BITS=64)
target_link_libraries(
  truewheel_bundler
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json pugixml::pugixml OpenSSL::Crypto PkgConfig::LIBARCHIVE Threads::Threads
)

file(GLOB policies CONFIGURE_DEPENDS policy/*.txt)
embed_text(truewheel_bundler policies.inc ${policies})
file(GLOB profiles CONFIGURE_DEPENDS manifest/profiles/*.toml)
embed_text(truewheel_bundler profiles.inc ${profiles})
