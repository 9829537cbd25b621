# The rules of cmake --install. What they install can be moved to another prefix.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include("${CMAKE_CURRENT_LIST_DIR}/ReaderHeaders.cmake")

get_target_property(library_type perfmill_reader TYPE)
string(COMPARE EQUAL ${library_type} STATIC_LIBRARY is_static)
set(config_directory "${CMAKE_INSTALL_LIBDIR}/cmake/perfmill")

# Lets an installed target find the shared libraries from its own directory.
function(perfmill_relative_rpath target directory)
  if(NOT is_static)
    file(RELATIVE_PATH path "${directory}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${path}")
  endif()
endfunction()

# perfmill_install_library(TARGET NAME DESCRIPTION REQUIRES STATIC-REQUIRES STATIC-LIBS); all but the first go to pkg-config.
function(perfmill_install_library target name description requires static_requires static_libs)
  perfmill_relative_rpath(${target} "${CMAKE_INSTALL_FULL_LIBDIR}")
  install(TARGETS ${target} EXPORT ${name} INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT ${name} NAMESPACE perfmill:: FILE ${name}Targets.cmake DESTINATION "${config_directory}")

  # Only one kind of library is installed, so what a static one needs is not private: every link needs it.
  set(libs -l${name})
  if(is_static)
    string(STRIP "${requires} ${static_requires}" requires)
    string(APPEND libs " ${static_libs}")
  endif()
  file(RELATIVE_PATH includedir "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in" ${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

perfmill_install_library(perfmill_reader perfmill-reader "${PROJECT_DESCRIPTION}" "" "libzstd zlib liblzma" -pthread)
if(PERFMILL_READER_ONLY)
  perfmill_reader_headers(headers)
  foreach(header IN LISTS headers)
    cmake_path(GET header PARENT_PATH folder)
    install(FILES "include/${header}" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/${folder}")
  endforeach()
else()
  cmake_path(GET PERFMILL_IBERTY_LIBRARY STEM iberty)
  string(REGEX REPLACE "^lib" -l iberty "${iberty}")
  perfmill_install_library(perfmill perfmill "${PROJECT_DESCRIPTION}, names their symbols and converts them"
                           "perfmill-reader = ${PROJECT_VERSION}" "fmt libdw libelf libisal zlib" "${iberty} -lZydis -ldl")
  install(DIRECTORY include/perfmill TYPE INCLUDE)
endif()

configure_file("${CMAKE_CURRENT_LIST_DIR}/perfmillConfig.cmake.in" perfmillConfig.cmake @ONLY)
write_basic_package_version_file(perfmillConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/perfmillConfig.cmake" "${PROJECT_BINARY_DIR}/perfmillConfigVersion.cmake"
        DESTINATION "${config_directory}")

# GNUInstallDirs names the folder after the first project that includes it.
if(PROJECT_IS_TOP_LEVEL)
  set(doc_directory "${CMAKE_INSTALL_DOCDIR}")
else()
  set(doc_directory "${CMAKE_INSTALL_DATAROOTDIR}/doc/perfmill")
endif()
install(FILES LICENSE README.md DESTINATION "${doc_directory}")
install(DIRECTORY docs examples notices DESTINATION "${doc_directory}" PATTERN __pycache__ EXCLUDE)

if(NOT PERFMILL_COMMAND)
  return()
endif()
perfmill_relative_rpath(perfmill_cli "${CMAKE_INSTALL_FULL_BINDIR}")
install(TARGETS perfmill_cli)

# Installs what `perfmill --generate KIND` prints.
function(perfmill_install_generated kind name destination)
  set(path "${PROJECT_BINARY_DIR}/generated/${name}")
  add_custom_command(OUTPUT "${path}" DEPENDS perfmill_cli VERBATIM COMMAND perfmill_cli --generate ${kind} > "${path}")
  add_custom_target(perfmill_${kind} ALL DEPENDS "${path}")
  install(FILES "${path}" DESTINATION "${destination}")
endfunction()

if(CMAKE_CROSSCOMPILING)
  message(STATUS "perfmill: leaving out the man page and the completions, as the command that writes them cannot run here")
else()
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/generated")
  perfmill_install_generated(man perfmill.1 "${CMAKE_INSTALL_MANDIR}/man1")
  perfmill_install_generated(bash perfmill "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
  perfmill_install_generated(zsh _perfmill "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
endif()
