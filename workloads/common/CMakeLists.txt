# What the tools share: reading files, the start of a checkpoint, and L-BFGS.

add_library(yoke_common STATIC byte_input.cpp checkpoint_format.cpp decoder.cpp input_file.cpp lbfgs.cpp text_input.cpp)
yoke_expose_headers(yoke_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(yoke_common PUBLIC yoke_api yoke_text ZLIB::ZLIB
  PRIVATE fmt::fmt BZip2::BZip2 LibLZMA::LibLZMA PkgConfig::zstd)
yoke_precompile(yoke_common common)

# What the tools' shared libraries link in place of a libhwy that is slow to load. Tests link libhwy itself.
include(CheckIncludeFile)
check_include_file(sys/platform/x86.h YOKE_HAS_GLIBC_CPU_FEATURES)
if(YOKE_HAS_GLIBC_CPU_FEATURES AND highway_VERSION VERSION_LESS 1.3)
  add_library(yoke_instruction_sets OBJECT instruction_sets.cpp)
  target_link_libraries(yoke_instruction_sets PRIVATE PkgConfig::highway)
endif()
