find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
find_library(IBERTY_LIBRARY NAMES iberty_pic iberty REQUIRED)
find_package(fmt REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_builder.hpp REQUIRED)

# The reader alone needs only the compression libraries, for tools that embed it.
perfmill_sources(reader_sources io format stream)
add_library(perfmill_reader ${reader_sources})
add_library(perfmill::reader ALIAS perfmill_reader)
target_compile_features(perfmill_reader PUBLIC cxx_std_20)
target_include_directories(perfmill_reader PUBLIC "${PROJECT_SOURCE_DIR}/include" PRIVATE .)
target_link_libraries(perfmill_reader PRIVATE Threads::Threads ZLIB::ZLIB LibLZMA::LibLZMA PkgConfig::ZSTD)
perfmill_library(perfmill_reader)

set(page "${CMAKE_CURRENT_SOURCE_DIR}/export/flamegraph/page")
set(embed_page "${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake")
file(GLOB page_files CONFIGURE_DEPENDS "${page}/*")
add_custom_command(OUTPUT flamegraph_page.cpp DEPENDS ${page_files} "${embed_page}" VERBATIM
                   COMMAND "${CMAKE_COMMAND}" "-DPAGE=${page}" -DOUTPUT=flamegraph_page.cpp -P "${embed_page}")

perfmill_sources(library_sources printfmt process symbols analysis export)
add_library(perfmill ${library_sources} "${CMAKE_CURRENT_BINARY_DIR}/flamegraph_page.cpp")
add_library(perfmill::perfmill ALIAS perfmill)
target_include_directories(perfmill PRIVATE .)
target_include_directories(perfmill SYSTEM PRIVATE "${PROTOZERO_INCLUDE_DIR}")
target_link_libraries(perfmill PUBLIC perfmill::reader
                      PRIVATE fmt::fmt ZLIB::ZLIB PkgConfig::ELFUTILS ${IBERTY_LIBRARY} ${CMAKE_DL_LIBS})
perfmill_library(perfmill)
