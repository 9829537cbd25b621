cmake_minimum_required(VERSION 3.22)

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE_PROGRAM}")
endif()

project(perfmill VERSION 0.1.0 DESCRIPTION "Reads Linux perf.data recordings" LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_EXTENSIONS OFF)

option(PERFMILL_TESTS "Build the tests, the examples and the benchmark's programs" OFF)
option(PERFMILL_FUZZ "Build the fuzzers; needs Clang and PERFMILL_SANITIZE" OFF)
option(PERFMILL_WERROR "Make compiler warnings errors" OFF)
set(PERFMILL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/BuildSettings.cmake)

add_subdirectory(src)
add_subdirectory(cli)
if(PERFMILL_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
if(PERFMILL_FUZZ)
  add_subdirectory(fuzz)
endif()
