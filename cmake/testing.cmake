# Declares test programs. Without YOKE_BUILD_TESTS, the functions that add them do nothing.

# Sets up the compiler for the tests' own code.
function(yoke_compile_as_tests target)
  target_link_libraries(${target} PRIVATE fmt::fmt GTest::gmock_main)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${target} PRIVATE YOKE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising the tests would take longer than running them does.
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O0;-fno-sanitize=undefined;${YOKE_NOT_FUZZED}>")
  if(YOKE_SANITIZE)
    target_compile_options(${target} PRIVATE -g0)  # a report still names the test's function
  endif()
  if(YOKE_TESTS_USE_CLANG)
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER ${YOKE_SWAP_COMPILER})
  endif()
  if(NOT target STREQUAL "yoke_precompiled_tests")
    yoke_precompile(${target} tests)
  endif()
endfunction()

if(YOKE_BUILD_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)

  # Clang compiles GoogleTest's templates in half of GCC's time. It must be able to read the headers of GCC's library.
  find_program(YOKE_TEST_COMPILER clang++ DOC "The Clang for the tests' own code; OFF leaves that to the main compiler")
  set(YOKE_TESTS_USE_CLANG OFF)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    set(YOKE_TESTS_USE_CLANG ON)
  elseif(YOKE_TEST_COMPILER AND NOT CMAKE_CROSSCOMPILING AND NOT DEFINED ENV{CONDA_PREFIX})
    execute_process(COMMAND ${YOKE_TEST_COMPILER} -v ERROR_VARIABLE clang_setup)
    string(REGEX MATCH "^[0-9]+" gcc_version ${CMAKE_CXX_COMPILER_VERSION})
    if(clang_setup MATCHES "Selected GCC installation: [^\n]*/${gcc_version}\n")
      set(YOKE_TESTS_USE_CLANG ON)
      set(YOKE_SWAP_COMPILER ${PROJECT_SOURCE_DIR}/scripts/swap-compiler ${CMAKE_CXX_COMPILER} ${YOKE_TEST_COMPILER})
      # CMake would pass GCC's options for precompiled headers.
      set(CMAKE_CXX_COMPILE_OPTIONS_CREATE_PCH -fpch-instantiate-templates -Xclang -emit-pch -Xclang -include -Xclang <PCH_HEADER> -x c++-header)
      set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -Xclang -include-pch -Xclang <PCH_FILE>)
    endif()
  endif()

  if(YOKE_TESTS_USE_CLANG)
    yoke_add_precompiled_header(tests)
    yoke_compile_as_tests(yoke_precompiled_tests)
  endif()
endif()

# yoke_add_tests(NAME SOURCES ... LIBRARIES ...) makes the program NAME_tests, whose cases carry the label NAME.
function(yoke_add_tests name)
  if(NOT YOKE_BUILD_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PREFIX" "SOURCES;LIBRARIES")
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE ${arg_LIBRARIES})
  yoke_compile_as_tests(${name}_tests)
  # The precompiled header is made with -fPIC, and CMake would give a program -fPIE.
  set_target_properties(${name}_tests PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name}_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fPIC> $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fPIC>)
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
# makes a program for each variant from the same tests: NAME_gpu_tests, which skip without a GPU, and
# NAME_emulated_tests. Only the latter has the EMULATED_SOURCES, which may use "emulation/control.hpp".
function(yoke_add_gpu_tests name)
  if(NOT YOKE_BUILD_TESTS OR NOT YOKE_HAS_CUDA)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "VARIANT_OF" "SOURCES;DEVICE_SOURCES;EMULATED_SOURCES;LIBRARIES")
  add_library(${name}_gpu_cases OBJECT ${arg_SOURCES})
  target_link_libraries(${name}_gpu_cases PRIVATE ${arg_VARIANT_OF} ${arg_LIBRARIES} yoke_cuda_headers)
  yoke_compile_as_tests(${name}_gpu_cases)

  foreach(variant ${YOKE_VARIANTS})
    yoke_variant_suffix(${variant})
    set(kind gpu)
    set(sources $<TARGET_OBJECTS:${name}_gpu_cases>)
    if(variant STREQUAL "emulated")
      set(kind emulated)
      list(APPEND sources ${arg_EMULATED_SOURCES})
    endif()
    yoke_add_tests(${name}_${kind} PREFIX ${kind}. SOURCES ${sources} LIBRARIES ${arg_VARIANT_OF}${suffix} ${arg_LIBRARIES})
    yoke_add_device_code(${name}_${kind}_tests ${variant} ${arg_DEVICE_SOURCES})
  endforeach()
endfunction()
