find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# Hidden symbols keep the calls within the library as direct as they are in the command.
set_target_properties(perfmill_reader perfmill PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

perfmill_sources(sources binding)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE perfmill::perfmill)
perfmill_warnings(_core)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION perfmill COMPONENT python)
  install(TARGETS perfmill_cli RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT python)
endif()
