# It links the shared library and the C++ runtime as an application does, which warplog_executable would not.
add_executable(release1 release1.cpp)
target_link_libraries(release1 PRIVATE warplog::warplog)
target_link_options(release1 PRIVATE "LINKER:-rpath,$ORIGIN/../lib")
target_compile_options(release1 PRIVATE -O0)
add_test(NAME release1_cpp COMMAND release1)

if(WARPLOG_BUILD_PYTHON)
  warplog_pytest(release1_python)
endif()
