warplog_library(gpu
  SOURCES allocator.cpp backend.cpp check.cpp dense_blocks.cu device.cpp graph_dot.cpp job_kernels.cu large_block.cpp
          loop_kernels.cu queue.cpp resident_graph.cpp sort.cu
  PUBLIC warplog_interface warplog_relational CUDA::cudart_static
  PRIVATE warplog_fmt)
