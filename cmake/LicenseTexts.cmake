# Finds the licence texts of installed packages, and gathers them in WARPLOG_LICENSES_DIR.

set(WARPLOG_LICENSES_DIR "${PROJECT_BINARY_DIR}/licenses")
file(REMOVE_RECURSE "${WARPLOG_LICENSES_DIR}")
file(MAKE_DIRECTORY "${WARPLOG_LICENSES_DIR}")

# warplog_license(NAME [PACKAGES glob...] [FILES glob...] [HEADER file] [APACHE])
#
# Writes NAME.txt from the first of these that is there: FILES; under a prefix, share/licenses/P/ or Debian's
# share/doc/P/copyright, where P is NAME or one of PACKAGES; the comment that opens HEADER. APACHE adds the Apache
# License, for a notice that only refers to it.
function(warplog_license name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "APACHE" "HEADER" "PACKAGES;FILES")
  set(patterns ${arg_FILES})
  foreach(prefix IN LISTS CMAKE_PREFIX_PATH CMAKE_SYSTEM_PREFIX_PATH)
    foreach(package IN ITEMS ${name} ${arg_PACKAGES})
      list(APPEND patterns "${prefix}/share/licenses/${package}/*" "${prefix}/share/doc/${package}/copyright")
    endforeach()
  endforeach()

  set(text "")
  foreach(pattern IN LISTS patterns)
    file(GLOB files LIST_DIRECTORIES false "${pattern}")
    foreach(file IN LISTS files)
      if(EXISTS "${file}")
        file(READ "${file}" part)
        string(APPEND text "${part}\n")
      endif()
    endforeach()
    if(NOT text STREQUAL "")
      break()
    endif()
  endforeach()
  if(text STREQUAL "" AND EXISTS "${arg_HEADER}")
    file(READ "${arg_HEADER}" text LIMIT 8192)
    string(REGEX REPLACE "\n[\n#].*" "\n\n" text "${text}")
  endif()

  if(NOT text MATCHES "[Cc]opyright|[Ll]icen[cs]e")
    # Only a package that is passed on needs it.
    set(severity WARNING)
    if(WARPLOG_RELEASE)
      set(severity FATAL_ERROR)
    endif()
    message(${severity} "warplog: the licence text of ${name} was not found. Put it into "
                        "DIR/share/licenses/${name}/, and add DIR to CMAKE_PREFIX_PATH.")
    return()
  endif()
  if(arg_APACHE)
    file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../LICENSE" apache)
    string(APPEND text "${apache}")
  endif()
  file(WRITE "${WARPLOG_LICENSES_DIR}/${name}.txt" "${text}")
endfunction()
