include("${CMAKE_CURRENT_LIST_DIR}/warplog-targets.cmake")
