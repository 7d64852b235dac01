set_source_files_properties(kernels/simd.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "${YOKE_SIMD_OPTIONS}")

add_library(yoke_heat_host OBJECT
  io/byte_input.cpp io/checkpoint.cpp io/encoding.cpp io/formula.cpp io/npy_reader.cpp io/png.cpp io/writers.cpp
  jobs/driver.cpp jobs/faces.cpp jobs/partition.cpp jobs/scheme.cpp jobs/slabs.cpp jobs/solver.cpp
  kernels/blocking.cpp kernels/plan.cpp kernels/reference.cpp kernels/registration.cpp kernels/simd.cpp kernels/tiling.cpp)
set_target_properties(yoke_heat_host PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(yoke_heat_host PUBLIC include .)
# Kernels say where to fuse, so that a cell's bits don't depend on which copy of a loop it falls to.
target_compile_options(yoke_heat_host PRIVATE -ffp-contract=off)
target_link_libraries(yoke_heat_host PUBLIC yoke_api yoke_text fmt::fmt PkgConfig::highway PNG::PNG ZLIB::ZLIB PRIVATE yoke_loop_options)
if(NOT YOKE_HAS_CUDA)
  target_sources(yoke_heat_host PRIVATE kernels/cuda/without_toolkit.cpp)
endif()

foreach(variant ${YOKE_VARIANTS})
  yoke_variant_suffix(${variant})
  add_library(yoke_heat${suffix} STATIC)
  target_include_directories(yoke_heat${suffix} PUBLIC include)
  target_link_libraries(yoke_heat${suffix} PUBLIC yoke${suffix} PRIVATE yoke_heat_host)
  yoke_add_device_code(yoke_heat${suffix} ${variant} kernels/cuda/launches.cu)
endforeach()
yoke_publish_workload(heat ARCHIVES yoke_heat
  EXPORTS Problem Solver balanced field_of open_npy read_checkpoint register_kernels write_checkpoint write_npy
          write_png write_vti)

# For tests that choose kernels. They link one of the above too.
add_library(yoke_heat_internals INTERFACE)
target_include_directories(yoke_heat_internals INTERFACE .)
target_link_libraries(yoke_heat_internals INTERFACE PkgConfig::highway PNG::PNG ZLIB::ZLIB)

yoke_add_tests(heat
  SOURCES tests/answers_test.cpp tests/files_test.cpp tests/kernel_test.cpp tests/same_bits_test.cpp
  LIBRARIES yoke_heat yoke_heat_internals)
yoke_add_gpu_tests(heat SOURCES tests/gpu_test.cpp VARIANT_OF yoke_heat LIBRARIES yoke_heat_internals)
