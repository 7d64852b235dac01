add_library(yoke_npb_host OBJECT classes.cpp npb.cpp)
target_include_directories(yoke_npb_host PUBLIC include .)
target_link_libraries(yoke_npb_host PUBLIC yoke_api fmt::fmt)

# The equations are written with whole blocks. Their loops must unroll, and their zeros drop out, before GCC vectorises.
add_library(yoke_npb_options INTERFACE)
set(folding -fno-signed-zeros -ffinite-math-only)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND folding --param=max-completely-peeled-insns=4000 --param=sra-max-scalarization-size-Ospeed=512)
endif()
list(JOIN folding , through_nvcc)
target_compile_options(yoke_npb_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${folding}>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${through_nvcc}>")

foreach(variant ${YOKE_VARIANTS})
  yoke_variant_suffix(${variant})
  add_library(yoke_npb${suffix} STATIC)
  target_include_directories(yoke_npb${suffix} PUBLIC include)
  target_link_libraries(yoke_npb${suffix} PUBLIC yoke${suffix} PRIVATE yoke_loop_options yoke_npb_host yoke_npb_options)
  yoke_add_loop_code(yoke_npb${suffix} ${variant} kernels/bt.cu kernels/ep.cu kernels/flow.cu kernels/lu.cu kernels/mg.cu kernels/sp.cu)
endforeach()
add_library(yoke::npb ALIAS yoke_npb)
