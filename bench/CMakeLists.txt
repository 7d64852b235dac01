find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(TBB REQUIRED)
pkg_check_modules(parasail REQUIRED IMPORTED_TARGET parasail-1)
pkg_check_modules(edlib REQUIRED IMPORTED_TARGET edlib-1)
find_path(WFA2_INCLUDE_DIR wavefront/wfa.hpp PATH_SUFFIXES wfa2lib REQUIRED)
find_library(WFA2_LIBRARY wfa2 REQUIRED)
pkg_search_module(starpu REQUIRED IMPORTED_TARGET starpu-1.3 starpu-1.4)

add_executable(parasail_align align/parasail_program.cpp)
target_link_libraries(parasail_align PRIVATE PkgConfig::parasail fmt::fmt)

add_executable(edlib_align align/edlib_program.cpp)
target_link_libraries(edlib_align PRIVATE PkgConfig::edlib fmt::fmt)

add_executable(wfa2_align align/wfa2_program.cpp)
target_include_directories(wfa2_align SYSTEM PRIVATE ${WFA2_INCLUDE_DIR})
target_link_libraries(wfa2_align PRIVATE ${WFA2_LIBRARY} fmt::fmt)

add_executable(time_tasks tasks/program.cpp tasks/with_openmp.cpp tasks/with_starpu.cpp tasks/with_tbb.cpp tasks/with_yoke.cpp)
target_link_libraries(time_tasks PRIVATE yoke::yoke OpenMP::OpenMP_CXX PkgConfig::starpu TBB::tbb)

# The peer gets all that this machine has, while yoke chooses at run time.
add_library(openmp_loops OBJECT heat/with_openmp.cpp)
target_include_directories(openmp_loops PRIVATE .)
target_compile_options(openmp_loops PRIVATE -march=native)
target_link_libraries(openmp_loops PUBLIC OpenMP::OpenMP_CXX)

# The same source and instruction set, with the vectoriser and without.
foreach(kind vector scalar)
  add_library(${kind}_residual OBJECT npb/residual.cpp)
  target_include_directories(${kind}_residual PRIVATE . ../workloads/npb)
  target_compile_definitions(${kind}_residual PRIVATE YOKE_RESIDUAL=${kind}_residual)
  target_link_libraries(${kind}_residual PRIVATE yoke::grid yoke_npb_options)
endforeach()
set_property(SOURCE npb/residual.cpp PROPERTY COMPILE_OPTIONS
  "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,scalar_residual>:-fno-tree-vectorize;-fno-openmp-simd;-Wno-unknown-pragmas>")

add_library(call_timer MODULE phylo/call_timer.cpp)
target_include_directories(call_timer PRIVATE ../include)
target_link_libraries(call_timer PRIVATE ${CMAKE_DL_LIBS})

# These see the solvation tool's private headers, some of which have the names of the aligner's.
add_library(solvate_benchmarks OBJECT solvate/gromacs.cpp solvate/hydration.cpp solvate/sampling.cpp)
target_link_libraries(solvate_benchmarks PRIVATE yoke_solvate yoke_solvate_internals fmt::fmt)
target_include_directories(solvate_benchmarks PRIVATE . ../workloads/align/include)
target_compile_definitions(solvate_benchmarks PRIVATE $<TARGET_PROPERTY:yoke_bench,COMPILE_DEFINITIONS>)

add_executable(yoke_bench
  main.cpp dvmh/programs.cpp npb/experiments.cpp npb/whole_process.cpp heat/grid_loop.cpp heat/solver.cpp align/from_python.cpp align/in_process.cpp align/whole_process.cpp phylo/mrbayes.cpp phylo/traversals.cpp phylo/with_beagle.cpp
  align/genomes.cpp align/proteins.cpp align/similar_pairs.cpp align/written_inputs.cpp
  phylo/beast.cpp phylo/fitting.cpp phylo/with_libpll.cpp server/bare_tls.cpp server/server_process.cpp server/transport.cpp
  offload/many_clients.cpp scheduling/simulated_cores.cpp scheduling/simulated_pool.cpp scheduling/sweeps.cpp
  support/process.cpp support/timing.cpp tasks/comparison.cpp)
# The simulations drive code that the library does not export, and OpenBLAS is called as the command calls it.
target_sources(yoke_bench PRIVATE
  $<TARGET_OBJECTS:yoke_scheduler> ../src/pool/balancer.cpp ../cli/bench/offload_client.cpp ../cli/bench/openblas.cpp)
target_link_libraries(yoke_bench PRIVATE
  openmp_loops scalar_residual vector_residual yoke_dvmh_translator yoke_npb yoke::grid yoke_heat solvate_benchmarks yoke_solvate yoke_align yoke_align_internals yoke_beside_beagle OpenSSL::SSL PkgConfig::parasail pll fmt::fmt
  nlohmann_json::nlohmann_json)
target_compile_definitions(yoke_bench PRIVATE
  YOKE_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" YOKE_SIMULATED_DATA="${YOKE_SIMULATED_DATA}"
  YOKE_MPIRUN="$<$<BOOL:${YOKE_HAS_MPI}>:${MPIEXEC_EXECUTABLE}>" YOKE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  YOKE_PYTHON="${YOKE_TOOLS}/python" YOKE_CALL_TIMER="$<TARGET_FILE:call_timer>")
add_dependencies(yoke_bench call_timer edlib_align parasail_align simulate_sequences time_tasks wfa2_align yoke_command)

foreach(program edlib_align parasail_align time_tasks wfa2_align yoke_bench)
  target_include_directories(${program} PRIVATE .)
endforeach()
target_include_directories(yoke_bench PRIVATE ../src ../cli)
