cmake_minimum_required(VERSION 3.20)
project(routes LANGUAGES CXX)

# A project that has called add_subdirectory on warplog has the target already.
if(NOT TARGET warplog::warplog)
  find_package(warplog REQUIRED)
endif()

add_executable(routes routes.cpp)
target_link_libraries(routes PRIVATE warplog::warplog)
