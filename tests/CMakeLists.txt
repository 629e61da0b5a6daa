add_subdirectory(frontend)
add_subdirectory(engine)
add_subdirectory(oracle)
add_subdirectory(system)
