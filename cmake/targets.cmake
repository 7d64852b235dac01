# Helpers that declare rooms and tests.

# yoke_add_room(NAME SOURCES ... USES ...) makes the library yoke_NAME from src/NAME. Its headers are found through a
# folder that holds a link to that room alone, so `#include "cpu/..."` fails wherever yoke_cpu is not linked.
function(yoke_add_room name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  list(TRANSFORM arg_SOURCES PREPEND ${name}/)
  set(view ${PROJECT_BINARY_DIR}/rooms/${name}/src)
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${view}/${name} SYMBOLIC)
  add_library(yoke_${name} STATIC ${arg_SOURCES})
  target_include_directories(yoke_${name} PUBLIC ${view})
  target_link_libraries(yoke_${name} PUBLIC ${arg_USES})
  # Otherwise each call out of a shared library takes a detour. Thread-locals keep their default model, since beside
  # those of CUDA's runtime a faster one leaves no room for `dlopen` to load the library.
  target_compile_options(yoke_${name} PRIVATE -fno-plt)
  # One translation unit compiles faster, and lets the path of a task inline across files.
  set_target_properties(yoke_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

if(YOKE_BUILD_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
  set(YOKE_TEST_COMPILER "" CACHE STRING "Another compiler for the tests' own code; Clang takes half of GCC's time")
  # Clang 14 cannot read the headers of a later GCC's library.
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13 OR CMAKE_CROSSCOMPILING)
    set(YOKE_TEST_COMPILER "")
  endif()
endif()

function(yoke_compile_as_tests target)
  target_link_libraries(${target} PRIVATE fmt::fmt GTest::gmock_main)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${target} PRIVATE YOKE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # GoogleTest's headers dominate the time to compile a test, and optimising tests gains nothing.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O0;-fno-sanitize=undefined;${YOKE_NOT_FUZZED}>")
  if(YOKE_TEST_COMPILER)
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
      ${PROJECT_SOURCE_DIR}/scripts/swap-compiler ${CMAKE_CXX_COMPILER} ${YOKE_TEST_COMPILER} ${CMAKE_CXX_COMPILER_LAUNCHER})
  endif()
endfunction()

# yoke_add_tests(NAME SOURCES ... LIBRARIES ...) makes the program NAME_tests, whose cases carry the label NAME.
function(yoke_add_tests name)
  if(NOT YOKE_BUILD_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PREFIX" "SOURCES;LIBRARIES")
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE ${arg_LIBRARIES})
  yoke_compile_as_tests(${name}_tests)
  if(NOT YOKE_SANITIZE)
    gtest_discover_tests(${name}_tests TEST_PREFIX "${arg_PREFIX}" NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
      PROPERTIES LABELS ${name} TIMEOUT 300)
    return()
  endif()
  # Under a sanitizer, starting a process takes longer than most cases do.
  foreach(shard RANGE 3)
    add_test(NAME ${name}.shard${shard} COMMAND ${name}_tests --gtest_brief=1)
    set_tests_properties(${name}.shard${shard} PROPERTIES
      LABELS ${name} TIMEOUT 600 ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
  endforeach()
endfunction()

# yoke_add_gpu_tests(NAME SOURCES ... [DEVICE_SOURCES ...] [EMULATED_SOURCES ...] VARIANT_OF LIBRARY [LIBRARIES ...])
# makes two programs from the same tests: NAME_gpu_tests, which skip without a card, and NAME_emulated_tests. Only the
# second has the EMULATED_SOURCES, which may use "emulation/control.hpp".
function(yoke_add_gpu_tests name)
  if(NOT YOKE_BUILD_TESTS OR NOT YOKE_HAS_CUDA)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "VARIANT_OF" "SOURCES;DEVICE_SOURCES;EMULATED_SOURCES;LIBRARIES")
  add_library(${name}_gpu_cases OBJECT ${arg_SOURCES})
  target_link_libraries(${name}_gpu_cases PRIVATE ${arg_VARIANT_OF} ${arg_LIBRARIES} yoke_cuda_headers)
  yoke_compile_as_tests(${name}_gpu_cases)

  set(cases $<TARGET_OBJECTS:${name}_gpu_cases>)
  yoke_add_tests(${name}_gpu PREFIX gpu. SOURCES ${cases} LIBRARIES ${arg_VARIANT_OF} ${arg_LIBRARIES})
  yoke_add_tests(${name}_emulated PREFIX emulated.
    SOURCES ${cases} ${arg_EMULATED_SOURCES} LIBRARIES ${arg_VARIANT_OF}_emulated ${arg_LIBRARIES})
  yoke_add_device_code(${name}_gpu_tests real ${arg_DEVICE_SOURCES})
  yoke_add_device_code(${name}_emulated_tests emulated ${arg_DEVICE_SOURCES})
endfunction()
