# What `cmake --install` gives: the command, and the runtime as the package `yoke`. The tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(yoke_command PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
set_target_properties(yoke PROPERTIES INSTALL_RPATH $ORIGIN)  # where it finds the MPI module

install(TARGETS yoke_command)
install(TARGETS yoke_beagle LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/yoke/beagle NAMELINK_SKIP)
install(TARGETS yoke yoke_api yoke_loop_options yoke_with_loops EXPORT yoke INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(YOKE_WITH_MPI)
  install(TARGETS yoke_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(DIRECTORY include/yoke TYPE INCLUDE)
install(FILES examples/yoke.service src/wire/protocol.fbs DESTINATION ${CMAKE_INSTALL_DATADIR}/yoke)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/yoke)
install(EXPORT yoke NAMESPACE yoke:: FILE yoke-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(yoke-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/yoke-config-version.cmake DESTINATION ${package_folder})
