# Languages, GPU architectures and the compiler cache. Sets WARPLOG_WITH_CUDA.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_SKIP_RPATH ON)
# The same objects go into the command and into shared libraries.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

find_program(WARPLOG_CCACHE ccache)
if(WARPLOG_CCACHE)
  # Relative paths let build directories share their objects.
  set(CMAKE_CXX_COMPILER_LAUNCHER "${WARPLOG_CCACHE}" "base_dir=${PROJECT_SOURCE_DIR}")
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(CMAKE_CUDA_COMPILER)
  option(WARPLOG_WITH_CUDA "Build the GPU back end" ON)
else()
  set(WARPLOG_WITH_CUDA OFF)
  message(NOTICE "warplog: nvcc was not found, so this build has the CPU back end alone")
endif()

if(WARPLOG_WITH_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    # CMake's own "native" is an error on a machine with no GPU.
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE capabilities ERROR_QUIET)
    set(architecture 90)
    if(capabilities MATCHES "^([0-9]+)\\.([0-9])")
      set(architecture "${CMAKE_MATCH_1}${CMAKE_MATCH_2}")
    endif()
    set(CMAKE_CUDA_ARCHITECTURES "${architecture}" CACHE STRING "The GPU architectures to carry code for")
  endif()
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_STANDARD_REQUIRED ON)
  set(CMAKE_CUDA_EXTENSIONS OFF)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  enable_language(CUDA)
  add_compile_definitions(WARPLOG_WITH_CUDA)
  message(STATUS "warplog: building the GPU back end for architectures ${CMAKE_CUDA_ARCHITECTURES}")
endif()
