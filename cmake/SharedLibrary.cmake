# warplog::warplog, the one library that applications link: lib/libwarplog.so, and in lib/warplog/ the shared libraries
# that a machine may lack. It shares the C++ runtime with its application, as exceptions and containers pass between them.

add_library(warplog_shared SHARED "${CMAKE_CURRENT_LIST_DIR}/mcpp_streams.cpp")
add_library(warplog::warplog ALIAS warplog_shared)
target_compile_features(warplog_shared PUBLIC cxx_std_20)
target_link_libraries(warplog_shared PUBLIC $<BUILD_INTERFACE:warplog_interface> PRIVATE warplog_command)
# Unlike a RUNPATH, an RPATH also serves the bundled libraries' own needs.
target_link_options(warplog_shared PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map"
  "LINKER:--no-undefined,--disable-new-dtags,-rpath,$ORIGIN/warplog")
set_target_properties(warplog_shared PROPERTIES
  EXPORT_NAME warplog
  OUTPUT_NAME warplog
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  LINK_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/exports.map"
  # These define the interface, which nothing in the library need call.
  LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,warplog_command,warplog_runtime,warplog_exchange,warplog_explain")

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib/warplog")
foreach(library IN LISTS WARPLOG_BUNDLED_LIBRARIES)
  file(REAL_PATH "${library}" library)
  string(REGEX MATCH "[^/]+\\.so\\.[0-9]+" soname "${library}")
  file(COPY_FILE "${library}" "${PROJECT_BINARY_DIR}/lib/warplog/${soname}" ONLY_IF_DIFFERENT)
endforeach()

# Links keep the build tree small.
foreach(library IN LISTS WARPLOG_MODULE_LIBRARIES)
  cmake_path(GET library FILENAME soname)
  file(CREATE_LINK "${library}" "${PROJECT_BINARY_DIR}/lib/warplog/${soname}" SYMBOLIC)
endforeach()
add_dependencies(warplog_shared warplog_modules)

# warplog_install_private_libraries(FOLDER COMPONENT) installs lib/warplog/ into FOLDER, with files in place of links.
function(warplog_install_private_libraries folder component)
  set(links)
  foreach(library IN LISTS WARPLOG_MODULE_LIBRARIES)
    cmake_path(GET library FILENAME soname)
    file(REAL_PATH "${library}" library)
    install(FILES "${library}" DESTINATION "${folder}/warplog" RENAME "${soname}" COMPONENT ${component})
    list(APPEND links PATTERN "${soname}" EXCLUDE)
  endforeach()
  install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/warplog" DESTINATION "${folder}" COMPONENT ${component} ${links})
endfunction()
