add_layer(formats ABOVE base LIBRARIES ZLIB::ZLIB PkgConfig::LIBARCHIVE PkgConfig::LIBDEFLATE PkgConfig::LIBZIP)

file(GLOB spdx_lists CONFIGURE_DEPENDS spdx/*.txt)
embed_text(truewheel_formats spdx.inc ${spdx_lists})
