if(PERFMILL_SANITIZE)
  add_compile_options(-fsanitize=${PERFMILL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${PERFMILL_SANITIZE})
endif()

# Every C++ file below the given folders of the current one.
function(perfmill_sources result)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# perfmill_unity(TARGET [GROUP...]) compiles the files below each folder of the current one as one unit.
# A GROUP, such as export/ctf or base+io, takes the files below its folders instead; the last that fits wins.
# CMake compiles a file alone if it has options or definitions of its own.
function(perfmill_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PERFMILL_UNITY} UNITY_BUILD_MODE GROUP)
  if(PERFMILL_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC takes an included .cpp file for a header, whose classes must not hold types of an anonymous namespace.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(NORMAL_PATH source OUTPUT_VARIABLE path)
    cmake_path(RELATIVE_PATH path)
    string(REGEX MATCH "^[a-z0-9_]+/" group "${path}")
    foreach(listed IN LISTS ARGN)
      string(REPLACE "+" "|" folders "${listed}")
      if(path MATCHES "^(${folders})/")
        set(group "${listed}/")
      endif()
    endforeach()
    string(MAKE_C_IDENTIFIER "${group}files" group)
    set_property(SOURCE "${source}" PROPERTY UNITY_GROUP ${group})
  endforeach()
endfunction()

# perfmill_optimize_less(TARGET LEVEL GROUP...) is for the units in which little time is spent, as it shortens the build.
function(perfmill_optimize_less target level)
  foreach(group IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "${group}/files" group)
    set_property(SOURCE "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx"
                 PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:${level}>)
  endforeach()
endfunction()

function(perfmill_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                                           -Wno-sign-conversion -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 sees overlapping copies in ordinary std::string concatenation (its bug 105329).
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  if(PERFMILL_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# The objects are the same in a static library, a shared one and the Python module, so ccache compiles each once.
function(perfmill_library target)
  # The source interface is promised, the binary one is not: a new minor version is a new SONAME.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON DEFINE_SYMBOL ""
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  # In a shared library: calls within it are direct, libiberty stays private, and nothing is left undefined.
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic-functions LINKER:--exclude-libs,ALL)
  if(NOT PERFMILL_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  perfmill_warnings(${target})
  perfmill_require_notices(${target})
endfunction()

# Precompiles headers in such a way that ccache still caches the files that use them.
function(perfmill_precompile target)
  target_precompile_headers(${target} PRIVATE ${ARGN})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    target_compile_options(${target} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
  else()
    target_compile_options(${target} PRIVATE -fpch-preprocess)
  endif()
  if(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "ccache$")
    set(sloppiness pch_defines,time_macros,include_file_mtime,include_file_ctime)
    # A precompiled header names its sources by their whole paths, so checkouts must not share one.
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR= CCACHE_SLOPPINESS=${sloppiness}
                                           "${CMAKE_CXX_COMPILER_LAUNCHER}")
  endif()
endfunction()
