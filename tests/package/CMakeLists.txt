add_test(NAME package COMMAND "${Python_EXECUTABLE}" -m pytest --quiet -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(package PROPERTIES ENVIRONMENT "WARPLOG_BUILD_DIR=${PROJECT_BINARY_DIR}")

# Gives clang-tidy the example's compile command.
add_library(embedding_example OBJECT EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/examples/embedding/routes.cpp")
target_link_libraries(embedding_example PRIVATE warplog::warplog)
