# What `cmake --install` gives beside the libraries, and the Debian package of it all. The tree can be moved.

include(CMakePackageConfigHelpers)

# The command, its manual page and its completion.
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(yoke_command PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries})
install(TARGETS yoke_command)
set(data_folder ${CMAKE_INSTALL_DATADIR})
if(SKBUILD)
  set(data_folder ${SKBUILD_DATA_DIR}/share)
endif()
install(FILES ${PROJECT_BINARY_DIR}/yoke.1 DESTINATION ${data_folder}/man/man1 OPTIONAL)
install(FILES cli/completion.bash DESTINATION ${data_folder}/bash-completion/completions RENAME yoke)

# Headers and documents. Each Fortran compiler has its own format of module, so the module ships as source, in this order.
set(YOKE_FORTRAN_SOURCES yoke_c.f90 yoke_kernels.f90 yoke_events.f90 yoke_tasks.f90 yoke_devices.f90 yoke.f90)
set(fortran_folder ${CMAKE_INSTALL_DATADIR}/yoke/fortran)
install(DIRECTORY include/yoke TYPE INCLUDE)
foreach(source ${YOKE_FORTRAN_SOURCES})
  install(FILES bindings/fortran/${source} DESTINATION ${fortran_folder})
endforeach()
install(FILES examples/yoke.service src/wire/protocol.fbs DESTINATION ${CMAKE_INSTALL_DATADIR}/yoke)
install(FILES CHANGELOG.md CITATION.cff CONTRIBUTING.md LICENSE README.md SECURITY.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# What the pages link to keeps its place relative to them.
install(DIRECTORY examples TYPE DOC PATTERN build EXCLUDE REGEX "/examples/CMakeLists.txt$" EXCLUDE)
foreach(file environment.yml include/yoke/yoke.h src/wire/protocol.fbs src/wire/ring.hpp)
  get_filename_component(folder ${CMAKE_INSTALL_DOCDIR}/${file} DIRECTORY)
  install(FILES ${file} DESTINATION ${folder})
endforeach()

# For find_package.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/yoke)
install(TARGETS yoke_api yoke_loop_options yoke_with_loops EXPORT yoke INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT yoke NAMESPACE yoke:: FILE yoke-targets.cmake DESTINATION ${package_folder})
configure_package_config_file(cmake/yoke-config.cmake.in package/yoke-config.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS fortran_folder NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(package/yoke-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/yoke-config.cmake ${PROJECT_BINARY_DIR}/package/yoke-config-version.cmake
  DESTINATION ${package_folder})

# For pkg-config. A wheel lacks the links that -l needs.
if(NOT SKBUILD)
  file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" to_prefix ${to_prefix})
  list(TRANSFORM YOKE_FORTRAN_SOURCES PREPEND "\${fortrandir}/" OUTPUT_VARIABLE fortran_sources)
  list(JOIN fortran_sources " " fortran_sources)
  configure_file(cmake/yoke.pc.in pkgconfig/yoke.pc @ONLY)
  foreach(workload ${YOKE_WORKLOADS})
    configure_file(cmake/workload.pc.in pkgconfig/yoke-${workload}.pc @ONLY)
  endforeach()
  foreach(name "" ${YOKE_WORKLOADS})
    string(JOIN - module yoke ${name})
    install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  endforeach()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The yoke developers" CACHE STRING "The maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION "A C++ runtime with C and Fortran interfaces, and the scientific tools that are built on it.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libopenblas0)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
include(CPack)
