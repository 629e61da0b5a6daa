warplog_tests(frontend
  SOURCES diagnostics_test.cpp limits_test.cpp programs_test.cpp source_test.cpp
  PRIVATE warplog_frontend)
