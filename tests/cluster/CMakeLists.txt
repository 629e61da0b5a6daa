warplog_executable(cluster_tests SOURCES ranks_test.cpp PRIVATE warplog_cluster warplog_test_support Catch2::Catch2WithMain)
target_compile_options(cluster_tests PRIVATE -O0)
add_dependencies(cluster_tests functors)

# Open MPI's own settings. A container runs as root, and may have fewer cores than ranks and no network.
set(mpi_settings OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,ofi,openib,uct)

foreach(ranks 1 2 3)
  add_test(NAME ranks_${ranks} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
           COMMAND "${MPIEXEC_EXECUTABLE}" -n ${ranks} $<TARGET_FILE:cluster_tests> "~[gpu]" --order decl)
  set_tests_properties(ranks_${ranks} PROPERTIES ENVIRONMENT "${mpi_settings}" PROCESSORS ${ranks} TIMEOUT 900)
endforeach()
if(WARPLOG_WITH_CUDA)
  add_test(NAME ranks_gpu WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
           COMMAND "${MPIEXEC_EXECUTABLE}" -n 2 $<TARGET_FILE:cluster_tests> "[gpu]" --order decl --colour-mode none)
  set_tests_properties(ranks_gpu PROPERTIES ENVIRONMENT "${mpi_settings}"
                       SKIP_REGULAR_EXPRESSION "test cases: +[0-9]+ \\| +[0-9]+ skipped")
endif()

if(WARPLOG_BUILD_PYTHON)
  warplog_pytest(mpi_command)
  set_property(TEST mpi_command APPEND PROPERTY ENVIRONMENT ${mpi_settings} "MPIEXEC=${MPIEXEC_EXECUTABLE}")
endif()
