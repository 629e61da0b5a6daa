# The extension warplog._native. With links to the Python sources, this folder of the build tree can be imported from.

if(NOT DEFINED Python_EXECUTABLE AND EXISTS "${PROJECT_SOURCE_DIR}/.deps/python")
  set(Python_EXECUTABLE "${PROJECT_SOURCE_DIR}/.deps/python/bin/python" CACHE FILEPATH "The Python to build for")
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(warplog_python STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN warplog
  native/callbacks.cpp native/database.cpp native/errors.cpp native/explanations.cpp native/facts.cpp
  native/interruption.cpp native/module.cpp native/results.cpp native/runs.cpp native/tensors.cpp
  native/transactions.cpp native/values.cpp)
target_link_libraries(warplog_python PRIVATE warplog::warplog)
target_include_directories(warplog_python SYSTEM PRIVATE
                           $<TARGET_PROPERTY:warplog_nanoarrow,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_options(warplog_python PRIVATE "LINKER:-rpath,$ORIGIN/lib")
_warplog_set_warnings(warplog_python)
_warplog_expose(warplog_python PRIVATE native)

set(package "${CMAKE_CURRENT_BINARY_DIR}/warplog")
set_target_properties(warplog_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
file(CREATE_LINK "${PROJECT_BINARY_DIR}/lib" "${package}/lib" SYMBOLIC)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/warplog" warplog/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/warplog/${module}" "${package}/${module}" SYMBOLIC)
endforeach()

if(SKBUILD)
  cmake_path(GET nanobind_DIR PARENT_PATH nanobind_root)
  warplog_license(nanobind FILES "${nanobind_root}-*.dist-info/licenses/*")
  warplog_license(robin-map HEADER "${nanobind_root}/ext/robin_map/include/tsl/robin_map.h")
  # Not in .dist-info, which must match what pip was told before CMake ran.
  install(DIRECTORY "${WARPLOG_LICENSES_DIR}" DESTINATION warplog COMPONENT python)
  install(TARGETS warplog_python LIBRARY DESTINATION warplog COMPONENT python)
  install(TARGETS warplog_shared LIBRARY DESTINATION warplog/lib COMPONENT python NAMELINK_SKIP)
  warplog_install_private_libraries(warplog/lib python)
  # A wheel has no links, and cannot tell where its scripts go, so `souffle` is a second copy of the command.
  install(PROGRAMS $<TARGET_FILE:warplog> DESTINATION warplog/libexec/warplog/bin RENAME souffle COMPONENT python)
  install(DIRECTORY "${WARPLOG_SOUFFLE_PREFIX}/include" DESTINATION warplog/libexec/warplog COMPONENT python)
  install(TARGETS warplog RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT python)
endif()
