warplog_tests(engine GPU
  SOURCES control_groups_test.cpp exhaustion_test.cpp feedback_test.cpp memory_test.cpp planner_test.cpp
          scalar_test.cpp scale_test.cpp scheduling_test.cpp searches_test.cpp symbol_keys_test.cpp
  PRIVATE warplog_cpu warplog_evaluation warplog_fmt warplog_oracle)
if(WARPLOG_WITH_CUDA)
  target_sources(engine_tests PRIVATE admission_test.cpp guest_test.cpp)
  target_link_libraries(engine_tests PRIVATE warplog_gpu)
endif()
