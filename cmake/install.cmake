# `cmake --install BUILD`, and `cpack --config BUILD/CPackConfig.cmake` for a .deb.
include(GNUInstallDirs)

install(TARGETS tickd tickd-load)
install(FILES systemd/tickd.service systemd/tickd.socket DESTINATION lib/systemd/system)
install(FILES README.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY systemd/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples
  PATTERN "tickd.service" EXCLUDE PATTERN "tickd.socket" EXCLUDE)
foreach(program tickd tickd-load)
  install(FILES packaging/completion.bash RENAME ${program}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()

install(CODE "execute_process(RESULT_VARIABLE failed COMMAND
    \"${CMAKE_SOURCE_DIR}/packaging/write-manuals\" \"${CMAKE_BINARY_DIR}\" \"${CMAKE_BINARY_DIR}/man\")
  if(failed)
    message(FATAL_ERROR \"cannot write the man pages\")
  endif()")
install(DIRECTORY ${CMAKE_BINARY_DIR}/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# Only the package puts a file in /etc, because dpkg keeps the host's changes to it.
install(FILES systemd/tickd.ini DESTINATION /etc/tickd COMPONENT config EXCLUDE_FROM_ALL)
set(CPACK_INSTALL_CMAKE_PROJECTS
  "${CMAKE_BINARY_DIR};tickd;Unspecified;/" "${CMAKE_BINARY_DIR};tickd;config;/")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${CMAKE_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The tickd project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "server for timed challenges")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "tickd runs the games, owns every clock, ranks the results and can prove each one.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# No scan of the binary finds these: a plug-in of libwebsockets, and `kill` for the unit's reload.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libwebsockets-evlib-uv, procps")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_SOURCE_DIR}/packaging/debian/conffiles
  ${CMAKE_SOURCE_DIR}/packaging/debian/postinst ${CMAKE_SOURCE_DIR}/packaging/debian/prerm)
include(CPack)
