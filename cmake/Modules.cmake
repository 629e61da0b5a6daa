# The shared libraries that only the modules link, and their licences.
#
#   arrow::parquet  serd::serd

add_library(arrow::parquet INTERFACE IMPORTED)
add_library(serd::serd INTERFACE IMPORTED)

if(WARPLOG_WITH_PARQUET)
  # The libraries in PyArrow's wheel need only the C and C++ runtimes. conda-forge's need dozens more.
  find_path(WARPLOG_PYARROW include/parquet/arrow/reader.h HINTS "${PROJECT_SOURCE_DIR}/.deps/arrow/pyarrow" REQUIRED)
  file(GLOB arrow_libraries "${WARPLOG_PYARROW}/libarrow.so.*" "${WARPLOG_PYARROW}/libparquet.so.*")
  target_include_directories(arrow::parquet INTERFACE "${WARPLOG_PYARROW}/include")
  target_link_libraries(arrow::parquet INTERFACE ${arrow_libraries})
  list(APPEND WARPLOG_MODULE_LIBRARIES ${arrow_libraries})
  warplog_license(arrow FILES "${WARPLOG_PYARROW}-*.dist-info/licenses/*")
endif()

if(WARPLOG_WITH_RDF)
  find_path(WARPLOG_SERD_HEADERS serd/serd.h PATH_SUFFIXES serd-0 REQUIRED)
  find_library(WARPLOG_SERD_LIBRARY libserd-0.so.0 REQUIRED)
  target_include_directories(serd::serd INTERFACE "${WARPLOG_SERD_HEADERS}")
  target_link_libraries(serd::serd INTERFACE "${WARPLOG_SERD_LIBRARY}")
  list(APPEND WARPLOG_MODULE_LIBRARIES "${WARPLOG_SERD_LIBRARY}")
  warplog_license(serd PACKAGES libserd-dev libserd-0-0)
endif()
