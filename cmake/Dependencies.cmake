# Third-party code. All of it is header-only or static, so that an executable runs wherever it is copied. Only the
# shared library, which cannot hold Debian's archive of RE2, takes WARPLOG_BUNDLED_LIBRARIES with it.
#
#   antlr4::runtime  warplog_fmt  CLI11::CLI11  nlohmann_json::nlohmann_json
#   Taskflow::Taskflow  Threads::Threads  CUDA::cudart_static  Catch2::Catch2WithMain
#   edit::edit  ffi::ffi  mcpp::mcpp  warplog_nanoarrow  warplog_nanoarrow_ipc  re2::re2  sqlite::sqlite  zlib::zlib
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
import_static_library(sqlite::sqlite libsqlite3.a sqlite3.h)
import_static_library(zlib::zlib libz.a zlib.h)

import_static_library(edit::edit libedit.a histedit.h)
foreach(name tinfo bsd md)
  find_library(WARPLOG_${name}_ARCHIVE lib${name}.a REQUIRED)
  target_link_libraries(edit::edit INTERFACE "${WARPLOG_${name}_ARCHIVE}")
endforeach()

# An archive that was compiled for executables alone, and what a shared library links in its place.
function(import_unshareable_library target archive header substitute)
  import_static_library(${target}_archive ${archive} ${header})
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE $<TARGET_PROPERTY:${target}_archive,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${target} INTERFACE
    $<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY>,${substitute},${target}_archive>)
endfunction()

# mcpp's own shared library exports names such as `errors` and `infile`, which an application's would replace. Its
# archive needs only the three standard streams to be in the same image.
import_unshareable_library(mcpp::mcpp libmcpp.a mcpp_lib.h warplog_mcpp)
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND "${CMAKE_OBJCOPY}" --preserve-dates
  --redefine-sym stdin=mcpp_stdin --redefine-sym stdout=mcpp_stdout --redefine-sym stderr=mcpp_stderr
  "${WARPLOG_mcpp__mcpp_archive_ARCHIVE}" "${PROJECT_BINARY_DIR}/libmcpp.a")
add_library(warplog_mcpp INTERFACE)
target_link_libraries(warplog_mcpp INTERFACE "${PROJECT_BINARY_DIR}/libmcpp.a")

# Newer releases of RE2 need parts of Abseil.
import_unshareable_library(re2::re2 libre2.a re2/re2.h warplog_re2)
find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED re2)
list(FILTER RE2_STATIC_LIBRARIES INCLUDE REGEX "^absl")
set(WARPLOG_BUNDLED_LIBRARIES)
set(abseil_archives)
foreach(name IN LISTS RE2_STATIC_LIBRARIES ITEMS re2)
  find_library(WARPLOG_${name}_SHARED lib${name}.so REQUIRED)
  list(APPEND WARPLOG_BUNDLED_LIBRARIES "${WARPLOG_${name}_SHARED}")
  if(NOT name STREQUAL re2)
    find_library(WARPLOG_${name}_ARCHIVE lib${name}.a REQUIRED)
    list(APPEND abseil_archives "${WARPLOG_${name}_ARCHIVE}")
  endif()
endforeach()
if(abseil_archives)
  target_link_libraries(re2::re2_archive INTERFACE -Wl,--start-group ${abseil_archives} -Wl,--end-group)
endif()
add_library(warplog_re2 INTERFACE)
target_link_libraries(warplog_re2 INTERFACE ${WARPLOG_BUNDLED_LIBRARIES})

# The source archive lacks files that nanoarrow's own CMake project needs.
find_path(WARPLOG_NANOARROW_SOURCE nanoarrow/nanoarrow_config.h.in
          HINTS "${PROJECT_SOURCE_DIR}/.deps/nanoarrow/subprojects/arrow-nanoarrow/src" REQUIRED)
block()
  set(NANOARROW_VERSION 0.9.0)
  set(NANOARROW_VERSION_MAJOR 0)
  set(NANOARROW_VERSION_MINOR 9)
  set(NANOARROW_VERSION_PATCH 0)
  configure_file("${WARPLOG_NANOARROW_SOURCE}/nanoarrow/nanoarrow_config.h.in" nanoarrow/nanoarrow/nanoarrow_config.h)
  file(GLOB sources "${WARPLOG_NANOARROW_SOURCE}/nanoarrow/common/*.c")
  add_library(warplog_nanoarrow STATIC ${sources})
endblock()
target_include_directories(warplog_nanoarrow SYSTEM PUBLIC "${WARPLOG_NANOARROW_SOURCE}" "${PROJECT_BINARY_DIR}/nanoarrow")

# Its IPC format needs the runtime of flatcc, which the archive brings.
file(GLOB WARPLOG_FLATCC_SOURCE "${WARPLOG_NANOARROW_SOURCE}/../../flatcc-*")
block()
  set(sources codecs.c decoder.c encoder.c reader.c writer.c)
  list(TRANSFORM sources PREPEND "${WARPLOG_NANOARROW_SOURCE}/nanoarrow/ipc/")
  foreach(name IN ITEMS builder emitter refmap verifier)
    list(APPEND sources "${WARPLOG_FLATCC_SOURCE}/src/runtime/${name}.c")
  endforeach()
  add_library(warplog_nanoarrow_ipc STATIC ${sources})
endblock()
target_include_directories(warplog_nanoarrow_ipc SYSTEM PRIVATE "${WARPLOG_FLATCC_SOURCE}/include")
# With assertions, a damaged file would end the process.
target_compile_definitions(warplog_nanoarrow_ipc PRIVATE NDEBUG)
target_link_libraries(warplog_nanoarrow_ipc PUBLIC warplog_nanoarrow)

if(WARPLOG_WITH_CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()
if(WARPLOG_BUILD_TESTS)
  find_package(Catch2 3 REQUIRED)
endif()
