# CPack's .deb. scripts/package makes it with shared libraries.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_VENDOR "The perfmill authors")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}" CACHE STRING "The maintainer that the package names")
set(CPACK_PACKAGE_DESCRIPTION "perfmill turns them into CTF traces, perf script text, profiles, flame graphs
and tables, and says what was lost while they were made. This package has the
command, the C++ libraries and their headers.")
set(depends "")
if(PERFMILL_READER_ONLY)
  set(CPACK_PACKAGE_NAME perfmill-reader)
  set(CPACK_PACKAGE_DESCRIPTION "This package has only the C++ library that reads them, and its headers.")
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS perfmill)
else()
  # It is loaded only when a server is named.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libdebuginfod1t64 | libdebuginfod1")
  # dpkg-shlibdeps cannot see it, as it is loaded on first use. It must be the major release whose header was used.
  file(STRINGS "${PERFMILL_CAPSTONE_INCLUDE_DIR}/capstone.h" capstone_major REGEX "^#define CS_API_MAJOR ")
  string(REGEX MATCH "[0-9]+" capstone_major "${capstone_major}")
  set(depends libcapstone${capstone_major})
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
  list(APPEND depends libzstd-dev zlib1g-dev liblzma-dev)
  if(NOT PERFMILL_READER_ONLY)
    list(APPEND depends libfmt-dev libdw-dev libelf-dev libisal-dev libiberty-dev libzydis-dev)
  endif()
else()
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
include(CPack)
