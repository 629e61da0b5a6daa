# The component `cpp`: the command, the shared library, its headers, the modules, the stand-in for Soufflé,
# the licences and the CMake package.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

block()
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cpp)
  set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/warplog")

  install(TARGETS warplog)
  # It needs the MPI of the machine that built it, so a release leaves it out.
  if(WARPLOG_HAS_MPI AND NOT WARPLOG_RELEASE)
    install(TARGETS warplog-mpi)
  endif()
  install(TARGETS warplog_shared EXPORT warplog INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  warplog_install_private_libraries("${CMAKE_INSTALL_LIBDIR}" cpp)
  install(DIRECTORY warplog TYPE INCLUDE FILES_MATCHING PATTERN "*.hpp")
  install(DIRECTORY "${WARPLOG_SOUFFLE_PREFIX}" DESTINATION libexec)
  install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/warplog")
  install(DIRECTORY "${WARPLOG_LICENSES_DIR}" DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/warplog")
  install(EXPORT warplog NAMESPACE warplog:: FILE warplog-targets.cmake DESTINATION "${package_folder}")
  # A program that was written for an earlier release compiles with this one. Only the soname tells them apart.
  write_basic_package_version_file(warplog-config-version.cmake COMPATIBILITY SameMajorVersion)
  install(FILES cmake/warplog-config.cmake "${PROJECT_BINARY_DIR}/warplog-config-version.cmake"
          DESTINATION "${package_folder}")
endblock()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "warplog-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
