add_layer(load clients/load core text base PkgConfig::libuv PkgConfig::openssl PkgConfig::lua5.4
  PkgConfig::libcurl)
add_executable(tickd-load clients/load/main.c)
target_link_libraries(tickd-load load)
