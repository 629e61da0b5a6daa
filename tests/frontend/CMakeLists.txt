warplog_tests(frontend
  SOURCES
    diagnostics_test.cpp draft_test.cpp iterate_test.cpp limits_test.cpp programs_test.cpp query_test.cpp
    source_test.cpp write_test.cpp
  PRIVATE warplog_frontend)
