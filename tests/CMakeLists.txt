if(NOT YOKE_BUILD_TESTS)
  return()
endif()

find_package(rapidcheck REQUIRED)

if(YOKE_HAS_CUDA)
  add_subdirectory(emulation)
endif()

yoke_compile_alone(SOURCES runtime/flood.cpp OPTIONS -O2)

add_library(test_support OBJECT support/gate.cpp support/process.cpp support/test_kernels.cpp)
add_library(conformance_cases OBJECT
  conformance/argument_test.cpp conformance/buffer_test.cpp conformance/event_test.cpp conformance/failure_test.cpp
  conformance/hazard_test.cpp conformance/lifetime_test.cpp conformance/many_threads_test.cpp
  conformance/memory_test.cpp conformance/order_test.cpp conformance/publishing_test.cpp conformance/queue_test.cpp)
foreach(target test_support conformance_cases)
  target_link_libraries(${target} PRIVATE yoke_api)
  yoke_compile_as_tests(${target})
endforeach()

yoke_add_tests(runtime
  SOURCES main.cpp conformance/cpu_kinds.cpp conformance/other_rank.cpp runtime/flood.cpp
          runtime/access_map_test.cpp runtime/admission_test.cpp runtime/blocking_test.cpp runtime/callback_test.cpp
          runtime/cgroup_test.cpp runtime/closing_test.cpp runtime/cores_test.cpp runtime/float_mode_test.cpp
          runtime/flood_test.cpp runtime/fork_test.cpp runtime/open_test.cpp runtime/placement_test.cpp
          runtime/policy_test.cpp runtime/registry_test.cpp runtime/run_test.cpp runtime/scheduler_property_test.cpp
          runtime/team_size_test.cpp runtime/team_test.cpp runtime/trace_test.cpp runtime/units_test.cpp
          runtime/wavefront_test.cpp runtime/balancer_test.cpp runtime/pool_test.cpp runtime/tenant_test.cpp
          runtime/closure_test.cpp runtime/layout_test.cpp runtime/pipeline_test.cpp c/interface_test.cpp
  LIBRARIES conformance_cases test_support yoke_c yoke_cuda_support rapidcheck nlohmann_json::nlohmann_json)

yoke_add_tests(remote
  SOURCES remote/raw_peer.cpp remote/test_server.cpp
          remote/client_test.cpp remote/flow_test.cpp remote/fork_test.cpp remote/key_test.cpp remote/limits_test.cpp
          remote/loss_test.cpp remote/protocol_test.cpp remote/recorded_test.cpp remote/server_test.cpp
          remote/shared_memory_test.cpp remote/sharing_test.cpp remote/socket_test.cpp remote/tls_test.cpp
          remote/giving_way_test.cpp remote/pool_test.cpp
  LIBRARIES test_support yoke_open yoke_cuda_support nlohmann_json::nlohmann_json)

yoke_add_gpu_tests(runtime
  SOURCES cuda/gpu_kernels.cpp cuda/gpu_kinds.cpp cuda/context_test.cpp cuda/copy_test.cpp cuda/device_test.cpp
          cuda/shuffle_test.cpp
  DEVICE_SOURCES cuda/launches.cu
  EMULATED_SOURCES cuda/emulated/machine_checks.cpp cuda/emulated/budget_test.cpp cuda/emulated/fault_test.cpp
                   cuda/emulated/loss_test.cpp cuda/emulated/opening_test.cpp cuda/emulated/pace_test.cpp
                   cuda/emulated/early_start_test.cpp cuda/emulated/planted_bug_test.cpp
  VARIANT_OF yoke
  LIBRARIES conformance_cases test_support)
yoke_add_device_code(runtime_emulated_tests emulated cuda/emulated/planted_bugs.cu)

add_subdirectory(grid)

if(NOT YOKE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME install COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-install ${PROJECT_BINARY_DIR})
  set_tests_properties(install PROPERTIES LABELS install TIMEOUT 1500 COST 1000)  # the longest starts first
endif()

if(YOKE_HAS_MPI AND NOT YOKE_SANITIZE)
  add_dependencies(runtime_tests yoke_mpi)
  set_target_properties(runtime_tests PROPERTIES BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  add_test(NAME Conformance.mpi
    COMMAND ${MPIEXEC_EXECUTABLE} -n 2 --allow-run-as-root --oversubscribe --bind-to none
            $<TARGET_FILE:runtime_tests> --gtest_filter=*/mpi --gtest_brief=1)
  set_tests_properties(Conformance.mpi PROPERTIES LABELS runtime TIMEOUT 300 FAIL_REGULAR_EXPRESSION " 0 tests from"
    ENVIRONMENT YOKE_TEST_GATES=${CMAKE_CURRENT_BINARY_DIR}/gates)
endif()
