# What is found here is found again by cmake/perfmillConfig.cmake.in, for the static libraries.
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PERFMILL_ZSTD REQUIRED IMPORTED_TARGET libzstd)

# The reader alone needs only the compression libraries, for tools that embed it.
perfmill_sources(reader_sources base io format stream)
add_library(perfmill_reader ${reader_sources})
add_library(perfmill::reader ALIAS perfmill_reader)
set_target_properties(perfmill_reader PROPERTIES OUTPUT_NAME perfmill-reader EXPORT_NAME reader)
target_compile_features(perfmill_reader PUBLIC cxx_std_20)
target_include_directories(perfmill_reader PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" PRIVATE .)
target_link_libraries(perfmill_reader PRIVATE Threads::Threads ZLIB::ZLIB LibLZMA::LibLZMA PkgConfig::PERFMILL_ZSTD)
perfmill_library(perfmill_reader)
set(plumbing base+io+format/raw_trace+format/salvage+format/writer)
perfmill_unity(perfmill_reader format+stream ${plumbing})
perfmill_optimize_less(perfmill_reader -O2 ${plumbing})

if(PERFMILL_READER_ONLY)
  return()
endif()

pkg_check_modules(PERFMILL_ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(PERFMILL_ISAL REQUIRED IMPORTED_TARGET libisal)
find_package(fmt REQUIRED)
# Zydis has no pkg-config file, and its CMake package has changed its name between releases.
find_path(PERFMILL_ZYDIS_INCLUDE_DIR Zydis/Zydis.h REQUIRED)
find_library(PERFMILL_ZYDIS_LIBRARY Zydis REQUIRED)
add_library(perfmill::zydis UNKNOWN IMPORTED)
set_target_properties(perfmill::zydis PROPERTIES IMPORTED_LOCATION "${PERFMILL_ZYDIS_LIBRARY}")
# Only its header is used here: the library is loaded when code other than x86 is first annotated.
find_path(PERFMILL_CAPSTONE_INCLUDE_DIR capstone.h PATH_SUFFIXES capstone REQUIRED)
find_path(PERFMILL_PROTOZERO_INCLUDE_DIR protozero/pbf_builder.hpp REQUIRED)
find_library(PERFMILL_IBERTY_LIBRARY NAMES iberty_pic iberty REQUIRED)
add_library(perfmill::iberty UNKNOWN IMPORTED)
set_target_properties(perfmill::iberty PROPERTIES IMPORTED_LOCATION "${PERFMILL_IBERTY_LIBRARY}")

set(page "${PROJECT_SOURCE_DIR}/web")
set(embed_page "${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake")
file(GLOB page_files CONFIGURE_DEPENDS "${page}/*.html" "${page}/*.css" "${page}/*.js" "${page}/modules/*.js")
add_custom_command(OUTPUT flamegraph_page.cpp DEPENDS ${page_files} "${embed_page}" VERBATIM
                   COMMAND "${CMAKE_COMMAND}" "-DPAGE=${page}" -DOUTPUT=flamegraph_page.cpp -P "${embed_page}")
# As a step of the library, the page would wait for the reader's link, and all the library's units for the page.
add_custom_target(perfmill_page DEPENDS flamegraph_page.cpp)

perfmill_sources(library_sources printfmt process symbols samples analysis rewrite export)
add_library(perfmill ${library_sources} "${CMAKE_CURRENT_BINARY_DIR}/flamegraph_page.cpp")
add_library(perfmill::perfmill ALIAS perfmill)
target_include_directories(perfmill PRIVATE .)
target_include_directories(perfmill SYSTEM PRIVATE "${PERFMILL_PROTOZERO_INCLUDE_DIR}" "${PERFMILL_ZYDIS_INCLUDE_DIR}"
                                                   "${PERFMILL_CAPSTONE_INCLUDE_DIR}")
target_link_libraries(perfmill PUBLIC perfmill::reader
                      PRIVATE fmt::fmt ZLIB::ZLIB PkgConfig::PERFMILL_ELFUTILS PkgConfig::PERFMILL_ISAL
                              perfmill::iberty perfmill::zydis ${CMAKE_DL_LIBS})
perfmill_library(perfmill)
add_dependencies(perfmill perfmill_page)
# Each unit costs some seconds for the standard library's templates, so there are few.
set(tables export/info+export/report+export/latency+export/annotate+export/warnings+analysis/doctor)
perfmill_unity(perfmill symbols+rewrite process+samples+analysis/profile+export/arrow
               printfmt+export/script+export/json+export/ctf+export/perfetto ${tables})
perfmill_optimize_less(perfmill -O2 analysis export symbols+rewrite)
perfmill_optimize_less(perfmill -O1 ${tables})
