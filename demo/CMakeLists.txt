add_executable(simulate_sequences simulate.cpp)
target_link_libraries(simulate_sequences PRIVATE yoke::align fmt::fmt)
target_compile_options(simulate_sequences PRIVATE -O1)

set(YOKE_SIMULATED_DATA ${PROJECT_BINARY_DIR}/data PARENT_SCOPE)
add_custom_command(TARGET simulate_sequences POST_BUILD COMMAND simulate_sequences ${PROJECT_BINARY_DIR}/data)

if(YOKE_BUILD_TESTS)
  add_test(NAME demo COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR})
  set_tests_properties(demo PROPERTIES LABELS demo)
endif()

file(COPY simulated_alignment.nex simulated_butanol.pdb simulated_butanol.prmtop simulated_run.nex simulated_tree.nwk
  DESTINATION ${PROJECT_BINARY_DIR}/data)
