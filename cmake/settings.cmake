# Compiler settings that every target shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # for libraries outside the system's folders, as conda's are
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# With it, a wheel or a second build folder compiles only what differs.
find_program(YOKE_CCACHE ccache)
foreach(language CXX CUDA)
  if(YOKE_CCACHE AND NOT CMAKE_${language}_COMPILER_LAUNCHER AND NOT YOKE_SANITIZE)
    set(CMAKE_${language}_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1 ${YOKE_CCACHE})
  endif()
endforeach()

# For the host compiler only; nvcc has options of its own.
function(yoke_add_host_options)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${ARGV}>")
endfunction()

# Designated initializers leave fields at their defaults on purpose.
yoke_add_host_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-semantic-interposition)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${YOKE_WARNINGS_AS_ERRORS})

foreach(sanitizer address thread)
  if(YOKE_SANITIZE MATCHES ${sanitizer} AND CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    string(TOUPPER __SANITIZE_${sanitizer}__ macro)
    add_compile_definitions(${macro})  # as GCC does
  endif()
endforeach()
if(YOKE_SANITIZE)
  yoke_add_host_options(-fsanitize=${YOKE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${YOKE_SANITIZE})
endif()
if(YOKE_SANITIZE MATCHES "address")
  # These come with each use of a pointer and keep small functions from being inlined, and most of what they find ends in
  # a report from AddressSanitizer anyway.
  yoke_add_host_options(-fno-sanitize=null,object-size,pointer-overflow,vptr)
endif()
set(YOKE_NOT_FUZZED "")  # options for code whose paths are no news to a fuzzer
if(YOKE_SANITIZE MATCHES "fuzzer")
  set(YOKE_NOT_FUZZED -fno-sanitize=fuzzer-no-link)
  # Reporting the comparisons of every loop would take most of a kernel's time.
  yoke_add_host_options(-fno-sanitize-coverage=trace-cmp)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  yoke_add_host_options(-mprfchw)  # prefetching to write; processors without it skip the instruction
endif()

set(YOKE_TOOLS ${PROJECT_SOURCE_DIR}/build/venv/bin)  # what scripts/install-packages takes from PyPI
