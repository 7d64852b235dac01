# Finds the CUDA toolkit, and declares libraries that have device code.
#
# Such a library comes in up to two variants. The `real` one has nvcc's machine code and CUDA's runtime. The `emulated` one,
# for tests, has the same sources as the host compiler reads them, and the fake runtime of tests/emulation. A build with
# sanitizers has only the emulated variant, since no sanitizer sees into nvcc's code. The targets of a build's first variant
# have plain names, and those of its second end in _emulated.

# Sets `problem` to the reason why this build cannot use CUDA, or to nothing if it can.
macro(yoke_find_cuda)
  set(problem "")
  find_package(CUDAToolkit 12 QUIET)
  if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
    set(problem "no toolkit of version 12 or later was found. CUDAToolkit_ROOT can say where one is.")
  elseif(NOT YOKE_SANITIZE AND NOT YOKE_WORKING_NVCC STREQUAL CUDAToolkit_NVCC_EXECUTABLE)
    if(DEFINED ENV{CUDAHOSTCXX})
      set(CMAKE_CUDA_HOST_COMPILER $ENV{CUDAHOSTCXX})
    endif()
    list(TRANSFORM CMAKE_CUDA_HOST_COMPILER PREPEND -ccbin= OUTPUT_VARIABLE host_compiler)
    separate_arguments(flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS} $ENV{CUDAFLAGS}")
    execute_process(
      COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${host_compiler} ${flags} -std=c++20 -ptx ${CMAKE_CURRENT_LIST_DIR}/cuda_probe.cu
              -o ${PROJECT_BINARY_DIR}/cuda_probe.ptx
      RESULT_VARIABLE failed OUTPUT_VARIABLE messages ERROR_VARIABLE messages)
    if(failed)
      string(REGEX MATCH "[^\n]*(error|fatal|not found|No such)[^\n]*" first_error "${messages}")
      string(CONCAT problem "${CUDAToolkit_NVCC_EXECUTABLE} (${CUDAToolkit_VERSION}) does not work here. "
                    "CUDAHOSTCXX can name another host compiler for it. It said:\n   ${first_error}")
    else()
      set(YOKE_WORKING_NVCC ${CUDAToolkit_NVCC_EXECUTABLE} CACHE INTERNAL "The nvcc that has compiled the probe")
    endif()
  endif()
endmacro()

set(YOKE_HAS_CUDA OFF)
if(YOKE_WITH_CUDA)
  yoke_find_cuda()
  if(NOT problem)
    set(YOKE_HAS_CUDA ON)
  elseif(YOKE_WITH_CUDA STREQUAL "AUTO")
    message(STATUS "Building without CUDA: ${problem}")
  else()
    message(FATAL_ERROR "YOKE_WITH_CUDA is on, but ${problem}")
  endif()
endif()

set(YOKE_VARIANTS real)
set(YOKE_HAS_CUBLAS OFF)
add_library(yoke_cudart INTERFACE)  # the CUDA runtime of the first variant
if(YOKE_HAS_CUDA)
  add_library(yoke_cuda_headers INTERFACE)
  target_include_directories(yoke_cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
  # cuBLAS is optional, and loaded at run time. Only this toolkit's header will do, and CMake may find another's.
  foreach(folder ${CUDAToolkit_INCLUDE_DIRS})
    if(EXISTS ${folder}/cublas_v2.h)
      set(YOKE_HAS_CUBLAS ON)
    endif()
  endforeach()
endif()

if(YOKE_HAS_CUDA AND YOKE_SANITIZE)
  set(YOKE_VARIANTS emulated)
  target_link_libraries(yoke_cudart INTERFACE yoke_cudart_emulated)
elseif(YOKE_HAS_CUDA)
  if(NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "GPUs to build for; a plain number includes PTX")
  endif()
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "nvcc")
  set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # each variant links its own
  enable_language(CUDA)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # CMake knows these from 3.25.2, and Debian 12 has 3.25.1
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  list(PREPEND CMAKE_CUDA_COMPILER_LAUNCHER ${PROJECT_SOURCE_DIR}/scripts/keep-kernel-usage)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--resource-usage;-lineinfo>")
  # The static runtime looks for the driver only when it is called, so the binaries start on any machine.
  target_link_libraries(yoke_cudart INTERFACE CUDA::cudart_static)
  if(YOKE_BUILD_TESTS)
    list(APPEND YOKE_VARIANTS emulated)
  endif()
endif()
list(GET YOKE_VARIANTS 0 YOKE_FIRST_VARIANT)

# Sets `suffix` to the ending of the variant's target names.
macro(yoke_variant_suffix variant)
  string(REPLACE "_${YOKE_FIRST_VARIANT}" "" suffix "_${variant}")
endmacro()

# Has the host compiler read a .cu file, through a .cpp file that includes it. Further arguments are compiler options.
function(yoke_add_as_host_code target folder source)
  set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${source}.cpp)
  file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\"\n")
  set_source_files_properties(${wrapper} PROPERTIES
    COMPILE_OPTIONS "${ARGN}" SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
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
    set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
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
