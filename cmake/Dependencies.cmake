# Third-party code. All of it is header-only or static, so that an executable runs wherever it is copied.
#
#   antlr4::runtime  fmt::fmt-header-only  CLI11::CLI11  nlohmann_json::nlohmann_json
#   Taskflow::Taskflow  Threads::Threads  CUDA::cudart_static  Catch2::Catch2WithMain
#   WARPLOG_ANTLR_COMMAND, which runs the parser generator

find_package(CLI11 2 REQUIRED)
find_package(fmt 12 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(Taskflow 4 REQUIRED)
find_package(Threads REQUIRED)

find_program(WARPLOG_JAVA java REQUIRED)
find_file(WARPLOG_ANTLR_JAR antlr4.jar PATH_SUFFIXES ../lib REQUIRED)
set(WARPLOG_ANTLR_COMMAND "${WARPLOG_JAVA}" -jar "${WARPLOG_ANTLR_JAR}")

find_library(WARPLOG_ANTLR_LIBRARY libantlr4-runtime.a REQUIRED)
find_path(WARPLOG_ANTLR_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
add_library(antlr4::runtime STATIC IMPORTED)
set_target_properties(antlr4::runtime PROPERTIES
  IMPORTED_LOCATION "${WARPLOG_ANTLR_LIBRARY}"
  INTERFACE_COMPILE_DEFINITIONS ANTLR4CPP_STATIC
  INTERFACE_INCLUDE_DIRECTORIES "${WARPLOG_ANTLR_INCLUDE_DIR}"
  INTERFACE_LINK_LIBRARIES Threads::Threads)

if(WARPLOG_WITH_CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()
if(WARPLOG_BUILD_TESTS)
  find_package(Catch2 3 REQUIRED)
endif()
