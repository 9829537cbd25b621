# The library counts its branches for libFuzzer. Other programs can still link it, so one build serves the tests too.
target_compile_options(perfmill_reader PRIVATE -fsanitize=fuzzer-no-link)
target_compile_options(perfmill PRIVATE -fsanitize=fuzzer-no-link)

# Each file in targets/ is a fuzzer.
perfmill_sources(targets targets)
add_library(fuzz_support OBJECT support.cpp)
target_include_directories(fuzz_support PUBLIC . "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fuzz_support PUBLIC perfmill::perfmill)
perfmill_warnings(fuzz_support)

add_custom_target(fuzzers)
foreach(source IN LISTS targets)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(fuzz_${name} "${source}")
  set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  perfmill_warnings(fuzz_${name})
  add_dependencies(fuzzers fuzz_${name})
endforeach()
