find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
include(GoogleTest)

perfmill_sources(test_sources .)
# These are programs of their own.
list(FILTER test_sources EXCLUDE REGEX "/compat/examples/[^/]*$")
if(PERFMILL_SANITIZE)
  # Their time is spent in the browser, which no sanitizer sees.
  list(FILTER test_sources EXCLUDE REGEX "/browser/[^/]*$")
endif()
add_executable(perfmill_tests ${test_sources})
add_dependencies(perfmill_tests perfmill_cli)
target_include_directories(perfmill_tests PRIVATE . "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(perfmill_tests PRIVATE perfmill::perfmill GTest::gmock_main nlohmann_json::nlohmann_json
                                             PkgConfig::ZSTD Threads::Threads)
perfmill_warnings(perfmill_tests)
perfmill_unity(perfmill_tests cli+compat+design+examples printfmt+process+rewrite+samples)

# The tests take longer to compile than to run, and the time that they do run is spent in the library.
target_compile_options(perfmill_tests PRIVATE -O0)
perfmill_precompile(perfmill_tests <gmock/gmock.h> <gtest/gtest.h> <nlohmann/json.hpp>)

set_property(SOURCE support/files.cpp PROPERTY COMPILE_DEFINITIONS
             PERFMILL_RECORDINGS="${CMAKE_CURRENT_SOURCE_DIR}/recordings")
set_property(SOURCE support/process.cpp PROPERTY COMPILE_DEFINITIONS PERFMILL_BUILD_DIRECTORY="${PROJECT_BINARY_DIR}")

gtest_discover_tests(perfmill_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)

if(PERFMILL_SANITIZE)
  set_property(SOURCE robustness/capped.cpp PROPERTY COMPILE_DEFINITIONS PERFMILL_SANITIZED)
endif()

# Only the tests of the threaded paths, so that a build with TSan is short.
add_executable(perfmill_thread_tests EXCLUDE_FROM_ALL robustness/threads_test.cpp stream/parallel_property_test.cpp
               stream/order_model.cpp support/abi.cpp support/files.cpp support/recording_builder.cpp)
target_include_directories(perfmill_thread_tests PRIVATE . "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(perfmill_thread_tests PRIVATE perfmill::perfmill GTest::gmock_main
                                                    nlohmann_json::nlohmann_json PkgConfig::ZSTD Threads::Threads)
perfmill_unity(perfmill_thread_tests)

add_subdirectory(compat)
