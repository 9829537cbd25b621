find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

perfmill_sources(sources binding)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE perfmill::perfmill)
# The library's symbols stay private, so that calls to them are direct and no other copy takes their place.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
perfmill_warnings(_core)
perfmill_unity(_core)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION perfmill COMPONENT python)
  install(TARGETS perfmill_cli RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT python)
endif()
