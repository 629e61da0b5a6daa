warplog_pytest(standalone)
set_property(TEST standalone APPEND PROPERTY ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")

# Gives clang-tidy the driver's compile command, and with it the headers that only generated code includes.
add_library(standalone_driver OBJECT EXCLUDE_FROM_ALL driver.cpp)
target_link_libraries(standalone_driver PRIVATE warplog_souffle_headers)
set_target_properties(standalone_driver PROPERTIES CXX_STANDARD 17)
