warplog_library(relational SOURCES forks.cpp pool.cpp PUBLIC warplog_operators PRIVATE warplog_fmt)
# A multiplication fused with an addition rounds differently, and the back ends must agree to the last bit.
target_compile_options(warplog_relational PUBLIC
  $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>
  $<$<COMPILE_LANGUAGE:CUDA>:-fmad=false --expt-relaxed-constexpr>)
