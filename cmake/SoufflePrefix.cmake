# libexec/warplog, which is laid out as an installation of Soufflé. It is a folder of its own, so that installing
# warplog never replaces a real one.

set(WARPLOG_SOUFFLE_PREFIX "${PROJECT_BINARY_DIR}/libexec/warplog")

block()
  file(MAKE_DIRECTORY "${WARPLOG_SOUFFLE_PREFIX}/bin")
  file(CREATE_LINK ../../../bin/warplog "${WARPLOG_SOUFFLE_PREFIX}/bin/souffle" SYMBOLIC)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/souffle/*.h")
  foreach(header IN LISTS headers)
    configure_file("${header}" "${WARPLOG_SOUFFLE_PREFIX}/include/${header}" COPYONLY)
  endforeach()
endblock()

# The C++ that the command generates loads the library.
add_dependencies(warplog warplog_shared)
