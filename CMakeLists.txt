cmake_minimum_required(VERSION 3.28)
project(warplog VERSION 0.1.0 DESCRIPTION "A Datalog engine for GPUs" LANGUAGES CXX)

option(WARPLOG_BUILD_TESTS "Build the tests" ON)
option(WARPLOG_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# A folder uses only those before it.
add_subdirectory(warplog)
add_subdirectory(grammar)
add_subdirectory(frontend)
if(WARPLOG_SANITIZE_THREADS)
  # The folders above start no thread, so they keep the objects that the compiler cache has.
  add_compile_options(-fsanitize=thread -O1 -g1)
  add_link_options(-fsanitize=thread)
endif()
add_subdirectory(relational)
add_subdirectory(planner)
if(WARPLOG_WITH_CUDA)
  add_subdirectory(gpu)
endif()
add_subdirectory(cpu)
if(WARPLOG_SANITIZE_THREADS)
  # Taskflow's queues use fences, which the sanitizer does not follow.
  set_source_files_properties(cpu/threads.cpp DIRECTORY cpu PROPERTIES COMPILE_OPTIONS -Wno-tsan)
endif()
add_subdirectory(runtime)
add_subdirectory(cli)

if(WARPLOG_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
