yoke_add_workload(heat LIBRARIES yoke_common PNG::PNG SOURCES
  io/checkpoint.cpp io/encoding.cpp io/formula.cpp io/npy_reader.cpp io/png.cpp io/writers.cpp
  jobs/faces.cpp jobs/partition.cpp jobs/run.cpp jobs/scheme.cpp jobs/slabs.cpp jobs/solver.cpp jobs/time_stepper.cpp
  kernels/blocking.cpp kernels/plan.cpp kernels/reference.cpp kernels/registration.cpp kernels/simd.cpp kernels/tiling.cpp)
# Kernels say where to fuse, so that a cell's bits don't depend on which copy of a loop it falls to.
target_compile_options(yoke_heat_host PRIVATE -ffp-contract=off)
target_link_libraries(yoke_heat_host PRIVATE yoke_loop_options)
yoke_publish_workload(heat yoke_heat)

yoke_add_tests(heat
  SOURCES tests/answers_test.cpp tests/files_test.cpp tests/kernel_test.cpp tests/same_bits_test.cpp
  LIBRARIES yoke_heat yoke_heat_internals)
yoke_add_gpu_tests(heat SOURCES tests/gpu_test.cpp EMULATED_SOURCES tests/traffic_test.cpp
  VARIANT_OF yoke_heat LIBRARIES yoke_heat_internals)
