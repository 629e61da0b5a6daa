option(WARPLOG_LINK_FUZZERS "Link the fuzz targets with libFuzzer, which needs clang" OFF)

# Every build compiles a fuzz target, so that it is linted and keeps up with the code. Only ./dev fuzz links it.
function(warplog_fuzzer name)
  if(WARPLOG_LINK_FUZZERS)
    warplog_executable(fuzz_${name} SOURCES ${name}.cpp PRIVATE ${ARGN} -fsanitize=fuzzer)
  else()
    warplog_library(fuzz_${name} SOURCES ${name}.cpp PRIVATE ${ARGN})
  endif()
endfunction()

warplog_fuzzer(frontend warplog_frontend -Wl,--wrap=fopen,--wrap=fopen64)
warplog_fuzzer(facts warplog_io)
