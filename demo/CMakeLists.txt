# Alignment on cores alone. It shares its objects with the full build, but need not wait for the other tools or for GPU kernels.
add_library(yoke_align_on_cores STATIC ../workloads/align/kernels/cuda/without_toolkit.cpp)
target_link_libraries(yoke_align_on_cores PUBLIC yoke_align_internals yoke_api PRIVATE yoke_align_host yoke_open yoke_cuda_support)

# The `yoke` that `make demo` runs first.
add_executable(demo_command EXCLUDE_FROM_ALL commands.cpp)
target_link_libraries(demo_command PRIVATE yoke_cli_base yoke_align_on_cores)
set_target_properties(demo_command PROPERTIES OUTPUT_NAME yoke RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(demo_command simulate_sequences)

add_executable(simulate_sequences simulate.cpp)
target_link_libraries(simulate_sequences PRIVATE yoke_align_on_cores fmt::fmt)
target_compile_options(simulate_sequences PRIVATE -O1)

set(YOKE_SIMULATED_DATA ${PROJECT_BINARY_DIR}/data PARENT_SCOPE)
add_custom_command(TARGET simulate_sequences POST_BUILD COMMAND simulate_sequences ${PROJECT_BINARY_DIR}/data)

if(YOKE_BUILD_TESTS)
  set_target_properties(demo_command PROPERTIES EXCLUDE_FROM_ALL OFF)
  add_test(NAME demo COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR})
  set_tests_properties(demo PROPERTIES LABELS demo)
endif()

file(COPY simulated_alignment.nex simulated_butanol.pdb simulated_butanol.prmtop simulated_run.nex simulated_tree.nwk
  DESTINATION ${PROJECT_BINARY_DIR}/data)
