# Looks for an MPI. If there is one, WARPLOG_HAS_MPI is set, and warplog_mpi links it.

set(WARPLOG_HAS_MPI OFF)
if(WARPLOG_WITH_MPI AND NOT SKBUILD)
  find_package(MPI 3 COMPONENTS C)
  set(WARPLOG_HAS_MPI ${MPI_C_FOUND})
endif()

if(WARPLOG_HAS_MPI)
  add_library(warplog_mpi INTERFACE)
  target_include_directories(warplog_mpi SYSTEM INTERFACE ${MPI_C_INCLUDE_DIRS})
  target_compile_definitions(warplog_mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(warplog_mpi INTERFACE ${MPI_C_LIBRARIES})
  list(GET MPI_C_LIBRARIES 0 library)
  cmake_path(GET library PARENT_PATH folder)
  target_link_options(warplog_mpi INTERFACE "LINKER:--enable-new-dtags,-rpath,${folder}")
endif()
