# Optional parts, each a shared object in lib/warplog/ beside the libraries that it needs. It is loaded at first use.

warplog_library(module_interfaces HEADERS interface.hpp parquet.hpp rdf.hpp)
add_custom_target(warplog_modules)

# warplog_module(NAME LIBRARY), from NAME.cpp
function(warplog_module name library)
  set(target warplog_${name})
  add_library(${target} MODULE ${name}.cpp)
  target_link_libraries(${target} PRIVATE warplog_module_interfaces warplog_support ${library})
  target_link_options(${target} PRIVATE "LINKER:--no-undefined,--disable-new-dtags,-rpath,$ORIGIN")
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/warplog")
  _warplog_set_warnings(${target})
  add_dependencies(warplog_modules ${target})
endfunction()

if(WARPLOG_WITH_PARQUET)
  warplog_module(parquet arrow::parquet)
endif()
if(WARPLOG_WITH_RDF)
  warplog_module(rdf serd::serd)
endif()
