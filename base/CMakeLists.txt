add_layer(base LIBRARIES fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto Threads::Threads)
target_include_directories(truewheel_base PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(truewheel_base SYSTEM PRIVATE "${UTFCPP_INCLUDE_DIR}")
target_compile_definitions(truewheel_base PUBLIC "TRUEWHEEL_VERSION=\"${PROJECT_VERSION}\"" _FILE_OFFSET_BITS=64)
