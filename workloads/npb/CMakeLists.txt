add_library(yoke_npb_host OBJECT classes.cpp npb.cpp server_kernel.cpp)
target_include_directories(yoke_npb_host PUBLIC include .)
target_link_libraries(yoke_npb_host PUBLIC yoke_api fmt::fmt PRIVATE yoke_loop_options)

# The equations are written with whole blocks. Their loops must unroll, and their zeros drop out, before GCC vectorises.
add_library(yoke_npb_options INTERFACE)
set(folding -fno-signed-zeros -ffinite-math-only)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND folding --param=max-completely-peeled-insns=4000 --param=sra-max-scalarization-size-Ospeed=512)
endif()
list(JOIN folding , through_nvcc)
target_compile_options(yoke_npb_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${folding}>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${through_nvcc}>")

set(kernels kernels/bt.cu kernels/ep.cu kernels/flow.cu kernels/lu.cu kernels/mg.cu kernels/sp.cu)
if(CMAKE_UNITY_BUILD)  # CMake makes unity builds of CUDA only from 3.31
  set(kernels kernels/all.cu)
endif()

foreach(variant ${YOKE_VARIANTS})
  yoke_variant_suffix(${variant})
  add_library(yoke_npb${suffix} STATIC)
  target_include_directories(yoke_npb${suffix} PUBLIC include)
  target_link_libraries(yoke_npb${suffix} PUBLIC yoke${suffix} PRIVATE yoke_loop_options yoke_npb_host yoke_npb_options)
  yoke_add_loop_code(yoke_npb${suffix} ${variant} ${kernels})
endforeach()
if(TARGET yoke_npb_emulated)
  # Its loops on cores are the same as the real variant's, and vectorising them again would take a minute.
  target_compile_definitions(yoke_npb_emulated PRIVATE YOKE_GRID_POINT_BY_POINT)
endif()
if(YOKE_SANITIZE)
  # Checked loops do not vectorise, so a copy for each instruction set would only add to the time of compiling.
  target_compile_definitions(yoke_npb PRIVATE YOKE_GRID_POINT_BY_POINT)
endif()
yoke_publish_workload(npb yoke_npb)

if(YOKE_BUILD_TESTS)
  add_library(npb_checkpoints OBJECT tests/checkpoints.cpp)
  target_include_directories(npb_checkpoints PUBLIC include .)
  target_link_libraries(npb_checkpoints PRIVATE yoke_api nlohmann_json::nlohmann_json)
  yoke_compile_as_tests(npb_checkpoints)
endif()
yoke_add_tests(npb SOURCES tests/cpu_test.cpp LIBRARIES yoke_npb npb_checkpoints)
yoke_add_gpu_tests(npb SOURCES tests/gpu_test.cpp VARIANT_OF yoke_npb LIBRARIES npb_checkpoints)
