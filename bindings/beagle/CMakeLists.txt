# The BEAGLE drop-in. It lies in a folder of its own, so that it takes BEAGLE's place only where a user names that folder.

add_library(yoke_beagle_functions OBJECT derivatives.cpp functions.cpp instance.cpp instance_table.cpp resources.cpp)
target_compile_definitions(yoke_beagle_functions PRIVATE YOKE_VERSION="${PROJECT_VERSION}")
target_link_libraries(yoke_beagle_functions PRIVATE yoke_phylo_engine)
foreach(variant ${YOKE_VARIANTS})
  yoke_variant_suffix(${variant})
  add_library(yoke_beagle${suffix} SHARED $<TARGET_OBJECTS:yoke_beagle_functions>)
  target_link_libraries(yoke_beagle${suffix} PRIVATE yoke_phylo_engine${suffix})
  target_link_options(yoke_beagle${suffix} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,defs)
  set_target_properties(yoke_beagle${suffix} PROPERTIES
    OUTPUT_NAME hmsbeagle SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/beagle${suffix}
    BUILD_RPATH $ORIGIN/.. INSTALL_RPATH $ORIGIN/../..)
endforeach()
install(TARGETS yoke_beagle LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/yoke/beagle NAMELINK_SKIP)

if(YOKE_BUILD_BENCHMARKS OR (YOKE_BUILD_TESTS AND DEFINED ENV{CI}))
  pkg_check_modules(beagle REQUIRED hmsbeagle-1)
elseif(YOKE_BUILD_TESTS)
  pkg_check_modules(beagle hmsbeagle-1)
endif()
if(NOT beagle_FOUND)
  if(YOKE_BUILD_TESTS)
    message(STATUS "Leaving out the tests beside BEAGLE")
  endif()
  return()
endif()

# For programs that run both BEAGLE and the drop-in.
pkg_check_modules(beagle REQUIRED hmsbeagle-1)
add_library(yoke_beside_beagle INTERFACE)
target_include_directories(yoke_beside_beagle INTERFACE tests)
target_include_directories(yoke_beside_beagle SYSTEM INTERFACE ${beagle_INCLUDE_DIRS})
target_compile_definitions(yoke_beside_beagle INTERFACE
  YOKE_DROP_IN="$<TARGET_FILE:yoke_beagle>" YOKE_SYSTEM_BEAGLE="${beagle_LIBDIR}/libhmsbeagle.so.1")
target_link_libraries(yoke_beside_beagle INTERFACE yoke_phylo yoke_phylo_engine_internals ${CMAKE_DL_LIBS})
add_dependencies(yoke_beside_beagle yoke_beagle)

yoke_add_tests(beagle SOURCES tests/beside_beagle_test.cpp tests/gradient_test.cpp LIBRARIES yoke_beside_beagle)
if(YOKE_BUILD_TESTS AND NOT YOKE_SANITIZE)
  add_test(NAME DropInLibrary.ExportsBeaglesFunctionsAndNothingElse
    COMMAND bash -c [[names() { nm -Dj --defined-only "$1"; }
                      test "$(names "$0" | grep -c ^beagle) $(names "$0" | wc -l)" = "54 54" &&
                      ! names "$1" | grep ^beagle | grep -vxFf <(names "$0")]]
            $<TARGET_FILE:yoke_beagle> ${beagle_LIBDIR}/libhmsbeagle.so.1)
endif()
