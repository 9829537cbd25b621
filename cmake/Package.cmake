# CPack's .deb. scripts/package makes it with shared libraries.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_VENDOR "The perfmill authors")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}" CACHE STRING "The maintainer that the package names")
set(CPACK_PACKAGE_DESCRIPTION "perfmill turns them into CTF traces, perf script text, profiles, flame graphs
and tables, and says what was lost while they were made. This package has the
command, the C++ libraries and their headers.")
if(PERFMILL_READER_ONLY)
  set(CPACK_PACKAGE_NAME perfmill-reader)
  set(CPACK_PACKAGE_DESCRIPTION "This package has only the C++ library that reads them, and its headers.")
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS perfmill)
else()
  # It is loaded only when a server is named.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libdebuginfod1t64 | libdebuginfod1")
  # It is loaded only to annotate code other than x86, and must be the major release whose header was used.
  file(STRINGS "${PERFMILL_CAPSTONE_INCLUDE_DIR}/capstone.h" capstone_major REGEX "^#define CS_API_MAJOR ")
  string(REGEX MATCH "[0-9]+" capstone_major "${capstone_major}")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libcapstone${capstone_major})
  set(CPACK_PERFMILL_COMPILED_IN libcli11-dev libiberty-dev libprotozero-dev)
endif()
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/DebianFiles.cmake")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(is_static)
  # dpkg-shlibdeps cannot see what an archive needs.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libzstd-dev, zlib1g-dev, liblzma-dev")
  if(NOT PERFMILL_READER_ONLY)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libfmt-dev, libdw-dev, libelf-dev, libisal-dev, libiberty-dev, libzydis-dev")
  endif()
else()
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
endif()
include(CPack)
