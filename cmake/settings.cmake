# Compiler settings that every target shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # for libraries outside the OS's folders, as conda's are
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# A library exports only what its headers mark with YOKE_API.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# A target's sources are compiled as one unit by default. That parses the headers once, and lets the path of a task
# inline across files. The `dev` preset turns it off, so that an edit recompiles one file.
option(CMAKE_UNITY_BUILD "Compile each target's sources as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# With ccache, a wheel or a second build folder compiles only what differs.
find_program(YOKE_CCACHE ccache)
foreach(language CXX CUDA)
  if(YOKE_CCACHE AND NOT CMAKE_${language}_COMPILER_LAUNCHER AND NOT YOKE_PRECOMPILE_HEADERS)
    set(CMAKE_${language}_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1 ${YOKE_CCACHE})
  endif()
endforeach()

# Adds options for the C++ compiler only. nvcc has options of its own.
function(yoke_add_host_options)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${ARGV}>")
endfunction()

# Designated initializers leave fields at their defaults on purpose.
yoke_add_host_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-semantic-interposition)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${YOKE_WARNINGS_AS_ERRORS})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  yoke_add_host_options(-mprfchw)  # allows prefetching for a write; processors without it skip the instruction
endif()

set(YOKE_TOOLS ${PROJECT_SOURCE_DIR}/build/venv/bin)  # what scripts/install-packages takes from PyPI
