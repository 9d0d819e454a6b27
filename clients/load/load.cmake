add_layer(load clients/load contest PkgConfig::libuv PkgConfig::openssl PkgConfig::lua5.4
  PkgConfig::libcurl)
add_executable(tickd-load clients/load/main.c)
target_link_libraries(tickd-load load)

if(TICKD_TESTS)
  pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
  add_executable(load_test tests/load/load_test.c)
  target_link_libraries(load_test load PkgConfig::cmocka)
  enable_testing()
  add_test(NAME load_test COMMAND load_test)
endif()
