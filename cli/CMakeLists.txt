# The command has two parts, so that the demo can be built from the first alone.
add_library(yoke_cli_base OBJECT
  main.cpp devices.cpp
  support/completion.cpp support/device_flags.cpp support/flags.cpp support/manual_page.cpp support/output_file.cpp
  support/progress_bar.cpp support/report.cpp support/signals.cpp)
add_library(yoke_cli OBJECT
  all_kernels.cpp commands.cpp bench.cpp serve.cpp status.cpp serve/crash_report.cpp serve/server_log.cpp
  bench/client_group.cpp bench/latency.cpp bench/offload.cpp bench/offload_client.cpp bench/offload_kernels.cpp bench/openblas.cpp)

if(YOKE_WITH_WORKLOADS)
  target_sources(yoke_cli_base PRIVATE align.cpp align/flags.cpp align/scoring_flags.cpp)
  target_sources(yoke_cli PRIVATE
    workloads.cpp workload_kernels.cpp fc.cpp heat.cpp npb.cpp phylo.cpp solvate.cpp
    heat/flags.cpp heat/outputs.cpp heat/start.cpp
    check.cpp check/alignment.cpp check/heat.cpp check/likelihoods.cpp check/npb.cpp check/runner.cpp check/solvation.cpp
    solvate/energy.cpp solvate/folder.cpp solvate/hydration.cpp solvate/hydration_summary.cpp solvate/locked_folder.cpp
    solvate/long_run.cpp solvate/run.cpp solvate/summary.cpp support/machine_flags.cpp)
endif()
yoke_add_stand_in(yoke_cli without_workloads.cpp UNLESS ${YOKE_WITH_WORKLOADS})

if(YOKE_HAS_CUBLAS)
  target_sources(yoke_cli PRIVATE bench/cublas.cpp)
  target_link_libraries(yoke_cli PRIVATE yoke_cuda_headers)
endif()
yoke_add_stand_in(yoke_cli bench/without_cublas.cpp UNLESS ${YOKE_HAS_CUBLAS})

foreach(part yoke_cli_base yoke_cli)
  target_include_directories(${part} PUBLIC .)
  foreach(workload ${YOKE_WORKLOADS})
    target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR}/workloads/${workload}/include)
  endforeach()
  target_compile_definitions(${part} PRIVATE YOKE_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${part} PUBLIC yoke_api CLI11::CLI11 PRIVATE yoke_text fmt::fmt nlohmann_json::nlohmann_json)
  # CLI11's templates take most of the time to compile, and nothing here is hot but what `yoke bench` times.
  target_compile_options(${part} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  yoke_precompile(${part} common)
endforeach()
target_link_libraries(yoke_cli PRIVATE spdlog::spdlog)
yoke_compile_alone(SOURCES bench/offload_client.cpp bench/offload_kernels.cpp OPTIONS -O3)

foreach(variant ${YOKE_VARIANTS})
  yoke_variant_suffix(${variant})
  add_executable(yoke_command${suffix})
  target_link_libraries(yoke_command${suffix} PRIVATE yoke_cli_base yoke_cli yoke${suffix})
  set_target_properties(yoke_command${suffix} PROPERTIES OUTPUT_NAME yoke${suffix})
endforeach()
foreach(workload ${YOKE_WORKLOADS})
  target_link_libraries(yoke_command PRIVATE yoke::${workload})
  if(TARGET yoke_command_emulated)
    target_link_libraries(yoke_command_emulated PRIVATE yoke_${workload}_emulated)
  endif()
endforeach()

if(YOKE_WITH_WORKLOADS)
  add_dependencies(yoke_command yoke_fc)
endif()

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
