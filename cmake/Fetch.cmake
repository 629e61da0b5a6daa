# Gives a build that ./dev did not start the same pinned dependencies. It needs no privileges.

if(WARPLOG_FETCH_DEPENDENCIES)
  set(with_parquet 0)
  if(WARPLOG_WITH_PARQUET)
    set(with_parquet 1)
  endif()
  # pip's isolated build hides every installed package from child interpreters, through PYTHONPATH.
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND "${CMAKE_COMMAND}" -E env --unset=PYTHONPATH "WARPLOG_PYTHON=${Python_EXECUTABLE}"
            WARPLOG_WITH_PARQUET=${with_parquet} bash "${CMAKE_CURRENT_LIST_DIR}/dependencies.sh")
  list(PREPEND CMAKE_PREFIX_PATH "${PROJECT_SOURCE_DIR}/.deps/env" "${PROJECT_SOURCE_DIR}/.deps/system/usr")
  # The pkg-config of conda-forge does not know where the system keeps its files.
  list(APPEND CMAKE_PREFIX_PATH /usr)
endif()
