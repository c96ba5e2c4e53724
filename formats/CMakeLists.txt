add_layer(formats ABOVE base LIBRARIES ZLIB::ZLIB PkgConfig::LIBDEFLATE PkgConfig::LIBZIP)
