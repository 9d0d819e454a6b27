cmake_minimum_required(VERSION 3.18)
project(tickd VERSION 0.1.0 LANGUAGES C)

set(TICKD_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined or thread")
option(TICKD_TESTS "Build the tests" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Assertions stay on in every build: they guard results.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
set(CMAKE_C_FLAGS_RELEASE "-O3")
add_compile_definitions(_GNU_SOURCE TICKD_VERSION="${PROJECT_VERSION}")
# Fused multiply-add rounds differently, and a replay must agree on every machine.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wvla -Wformat=2
  -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers -Werror)
add_link_options(-Wl,--as-needed)
if(TICKD_SANITIZE)
  add_compile_options(-fsanitize=${TICKD_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer -O1)
  add_link_options(-fsanitize=${TICKD_SANITIZE})
endif()
if(NOT TICKD_SANITIZE AND NOT TICKD_TESTS AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
endif()
include_directories(. server)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
foreach(package libcjson libsodium libuv libwebsockets openssl sqlite3 libpq lua5.4 inih libcurl
    icu-uc icu-i18n libsystemd libqrencode)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()
find_library(CSV_LIBRARY csv REQUIRED)

include(cmake/embed.cmake)

# A layer is every C file of one folder, and links only what it may use.
function(add_layer name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  if(sources)
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${ARGN})
  else()
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE ${ARGN})
  endif()
endfunction()

add_layer(proto proto PkgConfig::libcjson m)
add_layer(core server/core proto PkgConfig::libsodium)
add_layer(text server/text proto ${CSV_LIBRARY} PkgConfig::icu-uc PkgConfig::icu-i18n)
add_layer(base server/base proto Threads::Threads PkgConfig::openssl)
add_layer(games server/games core text embedded PkgConfig::lua5.4)
add_layer(store server/store base PkgConfig::sqlite3 PkgConfig::libpq PkgConfig::libsodium)
add_layer(contest server/contest core store text)
add_layer(net server/net contest embedded PkgConfig::libuv PkgConfig::libwebsockets
  PkgConfig::openssl PkgConfig::libcurl PkgConfig::libsystemd PkgConfig::libqrencode)
add_layer(cli server/cli net games PkgConfig::inih)

if(EXISTS ${CMAKE_SOURCE_DIR}/server/main.c)
  add_executable(tickd server/main.c)
  target_link_libraries(tickd cli)
endif()
include(clients/load/load.cmake OPTIONAL)
include(cmake/install.cmake OPTIONAL)

if(TICKD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
