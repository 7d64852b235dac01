find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)

add_library(yoke_cli OBJECT
  main.cpp align.cpp bench.cpp devices.cpp heat.cpp npb.cpp phylo.cpp serve.cpp solvate.cpp status.cpp
  align/flags.cpp align/npy.cpp align/scoring_flags.cpp align/sources.cpp heat/flags.cpp heat/outputs.cpp
  solvate/energy.cpp solvate/folder.cpp solvate/run.cpp solvate/summary.cpp
  support/device_flags.cpp support/flags.cpp support/output_file.cpp support/progress_bar.cpp support/report.cpp)
target_include_directories(yoke_cli PRIVATE .)
foreach(workload align heat npb phylo solvate)
  target_include_directories(yoke_cli PRIVATE $<TARGET_PROPERTY:yoke_${workload},INTERFACE_INCLUDE_DIRECTORIES>)
endforeach()
target_compile_definitions(yoke_cli PRIVATE YOKE_VERSION="${PROJECT_VERSION}")
target_link_libraries(yoke_cli PRIVATE yoke_api CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json spdlog::spdlog)
# CLI11's headers dominate the time to compile, and nothing here is hot.
set_target_properties(yoke_cli PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(yoke_cli PRIVATE -O1)

foreach(variant ${YOKE_VARIANTS})
  yoke_variant_suffix(${variant})
  add_executable(yoke_command${suffix})
  target_link_libraries(yoke_command${suffix} PRIVATE
    yoke_cli yoke_align${suffix} yoke_heat${suffix} yoke_npb${suffix} yoke_phylo${suffix} yoke_solvate${suffix})
  set_target_properties(yoke_command${suffix} PROPERTIES OUTPUT_NAME yoke${suffix})
endforeach()

if(YOKE_BUILD_TESTS)
  add_subdirectory(tests)
endif()
