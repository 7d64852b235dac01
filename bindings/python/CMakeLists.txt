find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS
  native/align.cpp native/devices.cpp native/events.cpp native/heat.cpp native/hit_list.cpp native/module.cpp
  native/phylo.cpp native/solvate.cpp)
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # not ours to lint
target_link_libraries(_native PRIVATE yoke::align yoke::heat yoke::phylo yoke::solvate fmt::fmt)
target_compile_definitions(_native PRIVATE YOKE_VERSION="${PROJECT_VERSION}")
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})

add_executable(python_launcher launcher.c)
target_compile_definitions(python_launcher PRIVATE YOKE_PYTHON_FOLDER="python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}")

if(SKBUILD)
  install(TARGETS _native LIBRARY DESTINATION .)
  foreach(name yoke yoke-fc)
    install(PROGRAMS $<TARGET_FILE:python_launcher> DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ${name})
  endforeach()
  return()
endif()

# The package as it is built, for PYTHONPATH=build/python.
set(package ${PROJECT_BINARY_DIR}/python/yoke)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/yoke CONFIGURE_DEPENDS yoke/*.py)
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/yoke/${source} ${package}/${source} SYMBOLIC)
endforeach()

# The tests build this against an installation. This shows it to clang-tidy.
add_library(python_test_plugin OBJECT EXCLUDE_FROM_ALL tests/kernels.c)
target_link_libraries(python_test_plugin PRIVATE yoke_api)
