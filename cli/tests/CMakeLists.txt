yoke_add_tests(cli
  SOURCES align_answers_test.cpp align_defaults_test.cpp align_usage_test.cpp bench_test.cpp check_test.cpp cluster_test.cpp
          device_commands_test.cpp gpu_test.cpp heat_test.cpp interruption_test.cpp loss_test.cpp mrbayes_test.cpp
          npb_test.cpp output_test.cpp phylo_test.cpp plugin_test.cpp serve_test.cpp sharing_test.cpp solvate_test.cpp
  LIBRARIES yoke::phylo nlohmann_json::nlohmann_json)
target_include_directories(cli_tests PRIVATE ${PROJECT_SOURCE_DIR}/bindings/beagle/tests)
target_compile_definitions(cli_tests PRIVATE
  YOKE_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  YOKE_LIBRARIES="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
  YOKE_SANITIZE="${YOKE_SANITIZE}"
  YOKE_HAS_CUDA=$<BOOL:${YOKE_HAS_CUDA}>
  YOKE_MPIRUN="$<$<BOOL:${YOKE_HAS_MPI}>:${MPIEXEC_EXECUTABLE}>")
add_dependencies(cli_tests example_jacobi yoke_beagle yoke_command)
if(TARGET yoke_command_emulated)
  add_dependencies(cli_tests yoke_beagle_emulated yoke_command_emulated)
endif()
if(YOKE_HAS_MPI)
  add_dependencies(cli_tests yoke_mpi)
endif()

add_executable(test_client programs/client.cpp)
add_library(test_plugin MODULE programs/plugin.cpp)
add_library(test_future_plugin MODULE programs/future_plugin.cpp)
add_library(test_twin_plugin MODULE programs/twin_plugin.cpp)
foreach(program test_client test_plugin test_future_plugin test_twin_plugin)
  target_link_libraries(${program} PRIVATE yoke::yoke)
  target_compile_options(${program} PRIVATE -O0)
  add_dependencies(cli_tests ${program})
endforeach()
