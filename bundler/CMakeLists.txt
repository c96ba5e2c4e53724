add_layer(bundler ABOVE formats)
target_include_directories(truewheel_bundler SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")

file(GLOB policies CONFIGURE_DEPENDS policy/*.txt)
embed_text(truewheel_bundler policies.inc ${policies})
file(GLOB profiles CONFIGURE_DEPENDS manifest/profiles/*.toml)
embed_text(truewheel_bundler profiles.inc ${profiles})
file(GLOB abi_tables CONFIGURE_DEPENDS abi/*.txt)
embed_text(truewheel_bundler abi_tables.inc ${abi_tables})
