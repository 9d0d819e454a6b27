pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
add_compile_definitions(TICKD_SOURCE_DIR="${CMAKE_SOURCE_DIR}")

add_layer(test_support support cli PkgConfig::cmocka)

# Each unit/NAME_test.c is one cmocka program.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

add_test(NAME includes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-includes ${CMAKE_SOURCE_DIR})

file(GLOB sim_sources CONFIGURE_DEPENDS sim/*.c)
add_executable(sim ${sim_sources})
target_link_libraries(sim cli)
add_test(NAME sim COMMAND sim 10000)

add_executable(store-bench bench/store_bench.c)
target_link_libraries(store-bench store)

if(TICKD_SANITIZE MATCHES fuzzer)
  add_subdirectory(fuzz)
endif()
