# The lexer and parser that ANTLR generates from Souffle.g4, included as "grammar/SouffleParser.h".

set(generated_root "${CMAKE_CURRENT_BINARY_DIR}/generated")
set(generated "${generated_root}/grammar")
set(sources "${generated}/SouffleLexer.cpp" "${generated}/SouffleParser.cpp")

add_custom_command(
  OUTPUT ${sources} "${generated}/SouffleLexer.h" "${generated}/SouffleParser.h"
  COMMAND ${WARPLOG_ANTLR_COMMAND} -Dlanguage=Cpp -package warplog::grammar -no-listener -no-visitor -encoding UTF-8
          -Werror -o "${generated}" Souffle.g4
  DEPENDS Souffle.g4
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  COMMENT "Generating the parser"
  VERBATIM)

add_library(warplog_grammar STATIC ${sources})
target_include_directories(warplog_grammar SYSTEM PUBLIC "${generated_root}")
target_link_libraries(warplog_grammar PUBLIC antlr4::runtime)
