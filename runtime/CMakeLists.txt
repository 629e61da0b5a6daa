warplog_library(symbols
  SOURCES numerals.cpp record_table.cpp symbol_table.cpp text_order.cpp
  HEADERS hash_index.hpp numerals.hpp record_table.hpp symbol_table.hpp
  PUBLIC warplog_frontend
  PRIVATE warplog_support Threads::Threads)

add_subdirectory(functions)
add_subdirectory(io)
add_subdirectory(checkpoint)
add_subdirectory(evaluation)
add_subdirectory(exchange)
add_subdirectory(explain)

warplog_library(runtime
  SOURCES call_lock.cpp call_serializer.cpp compiled_program.cpp database.cpp debug_events.cpp directives.cpp
          drawings.cpp explanations.cpp functor_adapter.cpp make_receipt.cpp placement.cpp program_revision.cpp
          query.cpp receipt.cpp relation.cpp rule_texts.cpp saving.cpp session.cpp symbol_collector.cpp transaction.cpp
          checkpointing.cpp opening.cpp version.cpp writing.cpp
  HEADERS
  PUBLIC warplog_interface
  PRIVATE warplog_evaluation warplog_exchange warplog_explain warplog_frontend warplog_io warplog_support warplog_fmt
          warplog_table_file Threads::Threads)
# For the folders that are built on a Session, and not on the public library.
warplog_library(session PUBLIC warplog_runtime warplog_evaluation warplog_exchange warplog_frontend warplog_io)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS WARPLOG_VERSION="${PROJECT_VERSION}")
