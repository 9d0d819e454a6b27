# Compiles pages, the SDK, bundled scripts and the demo into the binary (see server/text/embedded.h).
file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR}
  clients/web/* clients/js/src/* server/games/bundled/* proto/*.json demo/*)
set(blobs "")
set(rows "")
set(index 0)
foreach(path ${embedded_files})
  string(APPEND blobs "EMBED(${index}, \"${CMAKE_SOURCE_DIR}/${path}\");\n")
  string(APPEND rows "  {\"${path}\", file_${index}, file_${index}_end},\n")
  list(APPEND embedded_paths ${CMAKE_SOURCE_DIR}/${path})
  math(EXPR index "${index} + 1")
endforeach()
configure_file(cmake/embedded.c.in embedded.c @ONLY)
add_library(embedded STATIC ${CMAKE_BINARY_DIR}/embedded.c)
set_source_files_properties(${CMAKE_BINARY_DIR}/embedded.c PROPERTIES
  OBJECT_DEPENDS "${embedded_paths}")
# A compiler cache cannot see the files that the assembler reads.
set_target_properties(embedded PROPERTIES C_COMPILER_LAUNCHER "")
