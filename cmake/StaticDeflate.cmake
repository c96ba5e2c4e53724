# Debian 12's static libdeflate compresses to the same bytes as its shared one in four fifths of the time: the shared
# one keeps the place in a chain of matches on the stack. So an archive is linked where one lies beside the library.
option(TRUEWHEEL_STATIC_LIBDEFLATE "Link libdeflate statically where that is possible" ON)

get_target_property(libdeflate_library PkgConfig::LIBDEFLATE INTERFACE_LINK_LIBRARIES)
string(REGEX REPLACE "\\.so$" ".a" libdeflate_archive "${libdeflate_library}")
if(TRUEWHEEL_STATIC_LIBDEFLATE AND EXISTS "${libdeflate_archive}")
  # Not every archive can go into a position-independent executable.
  try_compile(
    libdeflate_archive_links
    SOURCE_FROM_CONTENT
      main.cpp
      "extern \"C\" void* libdeflate_alloc_compressor(int); int main() { return !libdeflate_alloc_compressor(5); }"
    LINK_LIBRARIES "${libdeflate_archive}"
  )
  if(libdeflate_archive_links)
    set_target_properties(PkgConfig::LIBDEFLATE PROPERTIES INTERFACE_LINK_LIBRARIES "${libdeflate_archive}")
  endif()
endif()
