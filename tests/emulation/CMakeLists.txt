find_package(Boost CONFIG REQUIRED COMPONENTS context)

# These libraries stand in for NVIDIA's, whose headers have no mark for what is exported.
set(CMAKE_CXX_VISIBILITY_PRESET default)
add_compile_options($<$<CONFIG:Debug>:-O1>)

add_library(yoke_cudart_emulated SHARED grid.cpp machine.cpp runtime.cpp)
target_include_directories(yoke_cudart_emulated PUBLIC ..)
target_link_libraries(yoke_cudart_emulated PUBLIC yoke_cuda_headers PRIVATE Boost::context)
target_compile_options(yoke_cudart_emulated PRIVATE ${YOKE_NOT_FUZZED})
yoke_compile_alone(SOURCES grid.cpp OPTIONS -fno-sanitize=thread)

if(YOKE_HAS_CUBLAS AND NOT YOKE_SANITIZE)
  add_library(yoke_cublas_emulated SHARED cublas.cpp)
  target_link_libraries(yoke_cublas_emulated PRIVATE yoke_cudart_emulated)
  set_target_properties(yoke_cublas_emulated PROPERTIES
    OUTPUT_NAME cublas SOVERSION ${CUDAToolkit_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/emulated)
endif()
