add_library(yoke_cli OBJECT
  main.cpp bench.cpp devices.cpp serve.cpp status.cpp
  bench/client_group.cpp bench/latency.cpp bench/offload.cpp bench/offload_client.cpp bench/offload_kernels.cpp bench/openblas.cpp
  support/completion.cpp support/device_flags.cpp support/flags.cpp support/manual_page.cpp support/output_file.cpp
  support/progress_bar.cpp support/report.cpp)
if(YOKE_WITH_WORKLOADS)
  target_sources(yoke_cli PRIVATE
    workloads.cpp align.cpp heat.cpp npb.cpp phylo.cpp solvate.cpp
    align/flags.cpp align/scoring_flags.cpp heat/flags.cpp heat/outputs.cpp
    solvate/energy.cpp solvate/folder.cpp solvate/run.cpp solvate/summary.cpp)
else()
  target_sources(yoke_cli PRIVATE without_workloads.cpp)
endif()
if(YOKE_HAS_CUDA AND TARGET CUDA::cublas)
  target_sources(yoke_cli PRIVATE bench/cublas.cpp)
  target_link_libraries(yoke_cli PRIVATE yoke_cuda_headers)
else()
  target_sources(yoke_cli PRIVATE bench/without_cublas.cpp)
endif()
target_include_directories(yoke_cli PRIVATE .)
target_compile_definitions(yoke_cli PRIVATE YOKE_VERSION="${PROJECT_VERSION}")
target_link_libraries(yoke_cli PRIVATE yoke_api yoke_text CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json spdlog::spdlog)
# CLI11's headers dominate the time to compile, and nothing here is hot but what `yoke bench` times.
set_target_properties(yoke_cli PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(yoke_cli PRIVATE -O1)
set_source_files_properties(bench/offload_client.cpp bench/offload_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O3)

foreach(variant ${YOKE_VARIANTS})
  yoke_variant_suffix(${variant})
  add_executable(yoke_command${suffix})
  target_link_libraries(yoke_command${suffix} PRIVATE yoke_cli yoke${suffix})
  set_target_properties(yoke_command${suffix} PROPERTIES OUTPUT_NAME yoke${suffix})
endforeach()
foreach(workload ${YOKE_WORKLOADS})
  target_include_directories(yoke_cli PRIVATE ${PROJECT_SOURCE_DIR}/workloads/${workload}/include)
  target_link_libraries(yoke_command PRIVATE yoke::${workload})
  if(TARGET yoke_command_emulated)
    target_link_libraries(yoke_command_emulated PRIVATE yoke_${workload}_emulated)
  endif()
endforeach()

if(TARGET yoke_command_emulated)
  set_target_properties(yoke_command_emulated PROPERTIES BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/emulated)  # cuBLAS
endif()

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/yoke.1
    COMMAND yoke_command --manual-page > ${PROJECT_BINARY_DIR}/yoke.1 DEPENDS yoke_command)
  add_custom_target(manual_page ALL DEPENDS ${PROJECT_BINARY_DIR}/yoke.1)
endif()

if(YOKE_BUILD_TESTS)
  add_subdirectory(tests)
endif()
