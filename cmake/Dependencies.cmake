# Third-party code. All of it is header-only or static, so that an executable runs wherever it is copied.
#
#   antlr4::runtime  warplog_fmt  CLI11::CLI11  nlohmann_json::nlohmann_json
#   Taskflow::Taskflow  Threads::Threads  CUDA::cudart_static  Catch2::Catch2WithMain
#   ffi::ffi  mcpp::mcpp  re2::re2  sqlite::sqlite  zlib::zlib
#   WARPLOG_ANTLR_COMMAND, which runs the parser generator

find_package(CLI11 2 REQUIRED)
find_package(fmt 12 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(Taskflow 4 REQUIRED)
find_package(Threads REQUIRED)

find_program(WARPLOG_JAVA java REQUIRED)
find_file(WARPLOG_ANTLR_JAR antlr4.jar PATH_SUFFIXES ../lib REQUIRED)
set(WARPLOG_ANTLR_COMMAND "${WARPLOG_JAVA}" -jar "${WARPLOG_ANTLR_JAR}")

# Compiling all of fmt in every file that formats would double the time of a build, and its library is shared only.
add_library(warplog_fmt STATIC "${CMAKE_CURRENT_LIST_DIR}/fmt.cpp")
target_include_directories(warplog_fmt SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)

function(import_static_library target archive header)
  string(MAKE_C_IDENTIFIER "WARPLOG_${target}" prefix)
  find_library(${prefix}_ARCHIVE ${archive} REQUIRED)
  find_path(${prefix}_HEADERS ${header} PATH_SUFFIXES antlr4-runtime REQUIRED)
  add_library(${target} STATIC IMPORTED)
  set_target_properties(${target} PROPERTIES
    IMPORTED_LOCATION "${${prefix}_ARCHIVE}"
    INTERFACE_INCLUDE_DIRECTORIES "${${prefix}_HEADERS}"
    INTERFACE_LINK_LIBRARIES Threads::Threads)
endfunction()

import_static_library(antlr4::runtime libantlr4-runtime.a antlr4-runtime.h)
target_compile_definitions(antlr4::runtime INTERFACE ANTLR4CPP_STATIC)
import_static_library(ffi::ffi libffi.a ffi.h)
import_static_library(mcpp::mcpp libmcpp.a mcpp_lib.h)
import_static_library(sqlite::sqlite libsqlite3.a sqlite3.h)
import_static_library(zlib::zlib libz.a zlib.h)

# Newer releases of RE2 need parts of Abseil.
import_static_library(re2::re2 libre2.a re2/re2.h)
find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED re2)
list(FILTER RE2_STATIC_LIBRARIES INCLUDE REGEX "^absl")
if(RE2_STATIC_LIBRARIES)
  list(TRANSFORM RE2_STATIC_LIBRARIES REPLACE "(.+)" "-l:lib\\1.a")
  target_link_libraries(re2::re2 INTERFACE -Wl,--start-group ${RE2_STATIC_LIBRARIES} -Wl,--end-group)
endif()

if(WARPLOG_WITH_CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()
if(WARPLOG_BUILD_TESTS)
  find_package(Catch2 3 REQUIRED)
endif()
