# It needs no peer's library, so that it can travel to a machine with a GPU.
add_library(gpu_bench_main OBJECT alignment.cpp heat.cpp main.cpp npb.cpp ../support/timing.cpp)
target_include_directories(gpu_bench_main PRIVATE ..)
foreach(workload align heat npb)
  target_include_directories(gpu_bench_main PRIVATE $<TARGET_PROPERTY:yoke_${workload},INTERFACE_INCLUDE_DIRECTORIES>)
endforeach()
target_link_libraries(gpu_bench_main PRIVATE yoke_api fmt::fmt)
target_compile_options(gpu_bench_main PRIVATE -O1)

foreach(variant ${YOKE_VARIANTS})
  yoke_variant_suffix(${variant})
  add_executable(gpu_bench${suffix})
  target_link_libraries(gpu_bench${suffix} PRIVATE gpu_bench_main yoke_align${suffix} yoke_heat${suffix} yoke_npb${suffix})
endforeach()

if(YOKE_BUILD_TESTS)
  add_test(NAME emulated.gpu_bench COMMAND gpu_bench_emulated --toy)
endif()
