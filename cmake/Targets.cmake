# The functions that declare the project's targets.
#
# Includes are written from the root, as "frontend/program.hpp", but the root is on no include path. Each target has a
# directory of symbolic links to its own headers instead, so including a folder without linking it fails to build.

# warplog_library(NAME [SOURCES file...] [HEADERS file...] [PUBLIC target...] [PRIVATE target...])
#
# The static library warplog_NAME, header-only if it has no sources. Those who link it may include HEADERS or, by
# default, anything in the calling folder.
function(warplog_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;HEADERS;PUBLIC;PRIVATE")
  set(target warplog_${name})
  if(arg_SOURCES)
    add_library(${target} STATIC ${arg_SOURCES})
    target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    _warplog_set_warnings(${target})
    set(scope PUBLIC)
  else()
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${arg_PUBLIC})
    set(scope INTERFACE)
  endif()
  if(arg_HEADERS OR "HEADERS" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    _warplog_expose(${target} ${scope} ${arg_HEADERS})
    if(arg_SOURCES)
      _warplog_expose(${target} PRIVATE .)
    endif()
  else()
    _warplog_expose(${target} ${scope} .)
  endif()
endfunction()

# warplog_executable(NAME SOURCES file... [PRIVATE target...])
#
# The program bin/NAME, which needs no shared library but the C library.
function(warplog_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PRIVATE")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_PRIVATE})
  target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc)
  _warplog_set_warnings(${name})
  _warplog_expose(${name} PRIVATE .)
endfunction()

# warplog_tests(NAME SOURCES file... [PRIVATE target...] [GPU])
#
# The Catch2 program bin/NAME_tests, which ctest runs from the repository's root. GPU says that some tests carry the tag
# [gpu]. Those run as a test of their own, so that ctest reports them as skipped on a machine with no GPU.
function(warplog_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GPU" "" "SOURCES;PRIVATE")
  set(target ${name}_tests)
  warplog_executable(${target} SOURCES ${arg_SOURCES} PRIVATE ${arg_PRIVATE} Catch2::Catch2WithMain)
  # Optimising assertion macros costs more time than the tests take to run.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  add_test(NAME ${name} COMMAND ${target} "~[gpu]" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  if(arg_GPU AND WARPLOG_WITH_CUDA)
    add_test(NAME ${name}_gpu COMMAND ${target} "[gpu]" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    # Catch2's exit status cannot tell four failures from a run that skipped everything, but its summary can.
    set_tests_properties(${name}_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "test cases: +[0-9]+ \\| +[0-9]+ skipped")
  endif()
endfunction()

# warplog_pytest(NAME [ARGUMENT...])
#
# The test NAME, which runs pytest on the calling folder. It can import the built package, and WARPLOG names the command.
function(warplog_pytest name)
  add_test(NAME ${name}
           COMMAND "${Python_EXECUTABLE}" -m pytest --quiet -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}" ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;WARPLOG=$<TARGET_FILE:warplog>")
endfunction()

function(_warplog_expose target scope)
  string(TOLOWER ${scope} visibility)
  set(links "${PROJECT_BINARY_DIR}/include/${target}/${visibility}")
  # A link to a folder, left by an earlier configuration, would lead the links below into the source tree.
  file(REMOVE_RECURSE "${links}")
  foreach(entry IN LISTS ARGN)
    get_filename_component(source "${entry}" ABSOLUTE)
    file(RELATIVE_PATH path "${PROJECT_SOURCE_DIR}" "${source}")
    get_filename_component(parent "${links}/${path}" DIRECTORY)
    file(MAKE_DIRECTORY "${parent}")
    file(CREATE_LINK "${source}" "${links}/${path}" SYMBOLIC)
  endforeach()
  target_include_directories(${target} ${scope} "${links}")
endfunction()

function(_warplog_set_warnings target)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wno-missing-field-initializers>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
endfunction()
