# Finds the CUDA toolkit, and declares libraries that have device code.
#
# A build with tests has each of those twice. NAME has nvcc's machine code and CUDA's runtime. NAME_emulated has the
# same sources as a host compiler reads them, and the fake runtime of tests/emulation.

set(YOKE_VARIANTS real)
set(YOKE_HAS_CUDA OFF)
if(YOKE_WITH_CUDA)
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    set(YOKE_HAS_CUDA ON)
  elseif(NOT YOKE_WITH_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "YOKE_WITH_CUDA needs the CUDA toolkit, 12 or later; CUDAToolkit_ROOT can say where it is")
  endif()
endif()

add_library(yoke_cudart INTERFACE)
if(YOKE_HAS_CUDA)
  if(NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 80-real 90 CACHE STRING "GPUs to build for; a plain number includes PTX")
  endif()
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "nvcc")
  set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # each variant names its own
  enable_language(CUDA)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # CMake learnt these in 3.25.2, and Debian 12 has 3.25.1
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  list(PREPEND CMAKE_CUDA_COMPILER_LAUNCHER ${PROJECT_SOURCE_DIR}/scripts/keep-kernel-usage)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--resource-usage;-lineinfo>")

  add_library(yoke_cuda_headers INTERFACE)
  target_include_directories(yoke_cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
  # Linked statically, it looks for the driver only when called, so the binaries start on any machine.
  target_link_libraries(yoke_cudart INTERFACE CUDA::cudart_static)
  if(YOKE_BUILD_TESTS)
    list(APPEND YOKE_VARIANTS emulated)
  endif()
else()
  message(STATUS "Building without CUDA")
endif()

# Sets `suffix` to what the variant's targets end in.
macro(yoke_variant_suffix variant)
  string(REPLACE "_real" "" suffix "_${variant}")
endmacro()

# Has the host compiler read a .cu file.
function(yoke_add_as_host_code target folder source)
  set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${source}.cpp)
  file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\"\n")
  set_source_files_properties(${wrapper} PROPERTIES COMPILE_OPTIONS "${ARGN}" SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${wrapper})
endfunction()

# yoke_add_device_code(TARGET VARIANT SOURCES...) adds .cu files to one variant of a target.
function(yoke_add_device_code target variant)
  if(NOT YOKE_HAS_CUDA)
    return()
  endif()
  yoke_variant_suffix(${variant})
  target_link_libraries(${target} PRIVATE yoke_cuda_headers yoke_cudart${suffix})
  if(variant STREQUAL "real")
    target_sources(${target} PRIVATE ${ARGN})
    return()
  endif()
  # ThreadSanitizer cannot follow fibers. They all run on one thread, under the fake runtime's lock.
  set(options -O2 -DYOKE_EMULATED_CUDA -Wno-unknown-pragmas -fno-sanitize=thread ${YOKE_NOT_FUZZED})
  foreach(source ${ARGN})
    yoke_add_as_host_code(${target} emulated ${source} ${options})
  endforeach()
endfunction()

# yoke_add_loop_code(TARGET VARIANT SOURCES...) adds .cu files of grid loops, which need no toolkit to run on cores.
function(yoke_add_loop_code target variant)
  yoke_add_device_code(${ARGV})
  if(NOT YOKE_HAS_CUDA)
    foreach(source ${ARGN})
      yoke_add_as_host_code(${target} host ${source})
    endforeach()
  endif()
endfunction()
