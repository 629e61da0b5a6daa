warplog_library(standalone
  SOURCES cpp_source.cpp driven_program.cpp driven_relation.cpp executable.cpp host_rows.cpp image.cpp installation.cpp
  HEADERS cpp_source.hpp driven_program.hpp executable.hpp image.hpp installation.hpp
  PUBLIC warplog_interface warplog_souffle_headers
  PRIVATE warplog_session warplog_fmt)

include(GNUInstallDirs)
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS
  "WARPLOG_LIBDIR=\"${CMAKE_INSTALL_LIBDIR}\";WARPLOG_SOVERSION=\"${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}\"")
