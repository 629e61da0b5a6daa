warplog_library(cluster
  SOURCES calls.cpp census.cpp communicator.cpp directory.cpp distributed_database.cpp distributed_run.cpp
          distribution.cpp exchange.cpp exchange_buffers.cpp global_aggregates.cpp loading.cpp merging.cpp rounds.cpp
          shared_values.cpp spread_stratum.cpp statistics.cpp
          planning/local_numbers.cpp planning/local_stratum.cpp planning/obstacles.cpp planning/placement.cpp
          planning/shuffles.cpp
  HEADERS communicator.hpp distributed_database.hpp
  PUBLIC warplog_runtime
  PRIVATE warplog_session warplog_support warplog_fmt warplog_mpi)
