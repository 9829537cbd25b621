find_package(CLI11 REQUIRED)

perfmill_sources(sources .)
add_executable(perfmill_cli ${sources})
set_target_properties(perfmill_cli PROPERTIES OUTPUT_NAME perfmill RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(perfmill_cli PRIVATE perfmill::perfmill CLI11::CLI11)
perfmill_warnings(perfmill_cli)
perfmill_unity(perfmill_cli convert+manual)

# The work is done in the library. CLI11 takes long to optimize, and runs once.
target_compile_options(perfmill_cli PRIVATE $<$<CONFIG:Release>:-Og>)
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0)
