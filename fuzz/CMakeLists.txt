set(YOKE_FUZZ_SECONDS "" CACHE STRING "How long each fuzzer searches; empty for a short run from a fixed seed")

add_custom_target(fuzzers)

# yoke_add_fuzzer(NAME RUNS count SOURCES ... LIBRARIES ... [FLAGS ...]) makes the program fuzz_NAME, and a test with
# the label fuzz that tries RUNS inputs. An input that fails is saved in this folder of the build; pass it to the
# program to repeat it.
function(yoke_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RUNS" "SOURCES;LIBRARIES;FLAGS")
  add_executable(fuzz_${name} ${arg_SOURCES})
  target_link_libraries(fuzz_${name} PRIVATE ${arg_LIBRARIES})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})

  set(extent -seed=1 -runs=${arg_RUNS} -entropic=0)  # weighing inputs would take most of a short run
  if(YOKE_FUZZ_SECONDS)
    set(extent -max_total_time=${YOKE_FUZZ_SECONDS})
  endif()
  # A short run has no time to let its inputs grow slowly.
  add_test(NAME fuzz.${name}
    COMMAND fuzz_${name} ${extent} ${arg_FLAGS} -len_control=0 -timeout=20 -verbosity=0 -print_final_stats=1)
  set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz)
endfunction()

yoke_add_fuzzer(align_arguments RUNS 6000 SOURCES align_arguments.cpp LIBRARIES yoke_align yoke_align_internals)

# It has the command's own list of kernels, and takes most of its valid calls from the jobs of `yoke check`.
set(from_command all_kernels.cpp workload_kernels.cpp bench/offload_kernels.cpp bench/openblas.cpp bench/without_cublas.cpp
  check/alignment.cpp check/heat.cpp check/likelihoods.cpp check/solvation.cpp)
list(TRANSFORM from_command PREPEND ${PROJECT_SOURCE_DIR}/cli/)
list(TRANSFORM YOKE_WORKLOADS PREPEND yoke_ OUTPUT_VARIABLE tools)
yoke_add_fuzzer(kernel_arguments RUNS 3000 SOURCES kernel_arguments.cpp ${from_command}
  LIBRARIES ${tools} yoke_solvate_internals fmt::fmt FLAGS -detect_leaks=0 -max_len=128 -malloc_limit_mb=256)
target_include_directories(fuzz_kernel_arguments PRIVATE
  ${PROJECT_SOURCE_DIR}/cli ${PROJECT_SOURCE_DIR}/workloads/npb $<TARGET_PROPERTY:yoke_grid,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(fuzz_kernel_arguments PRIVATE YOKE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(fuzz_kernel_arguments PRIVATE -O0 ${YOKE_NOT_FUZZED})

# Threads free an input's memory late, so libFuzzer would search for leaks after each. The search at exit stays.
yoke_add_fuzzer(session RUNS 6000 SOURCES session.cpp LIBRARIES yoke_open yoke_cuda_support FLAGS -detect_leaks=0)
target_compile_options(fuzz_session PRIVATE ${YOKE_NOT_FUZZED})
if(YOKE_SANITIZE MATCHES "fuzzer")
  # A message has magic numbers to find, and offsets that may wrap.
  foreach(module wire remote)
    target_compile_options(yoke_${module} PRIVATE -fsanitize-coverage=trace-cmp -fsanitize=pointer-overflow)
  endforeach()
endif()

file(GLOB seeds seeds/* ${PROJECT_SOURCE_DIR}/demo/simulated_butanol.* ${PROJECT_SOURCE_DIR}/workloads/heat/tests/*.checkpoint)
list(JOIN seeds , seeds)
yoke_add_fuzzer(readers RUNS 2000 SOURCES readers.cpp
  LIBRARIES yoke_align yoke_heat yoke_solvate yoke_solvate_internals yoke_phylo yoke_phylo_engine_internals yoke_wire
  FLAGS -seed_inputs=${seeds} -max_len=16384 -detect_leaks=0)
target_compile_options(fuzz_readers PRIVATE -O0 ${YOKE_NOT_FUZZED})
target_compile_definitions(fuzz_readers PRIVATE YOKE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB seeds ${PROJECT_SOURCE_DIR}/workloads/dvmh/tests/programs/*)
list(JOIN seeds , seeds)
yoke_add_fuzzer(fortran RUNS 500 SOURCES fortran.cpp LIBRARIES yoke_dvmh_translator FLAGS -seed_inputs=${seeds} -max_len=16384)
