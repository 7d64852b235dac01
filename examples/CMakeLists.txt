add_executable(example_saxpy saxpy.cpp)
target_link_libraries(example_saxpy PRIVATE yoke::yoke)

if(YOKE_BUILD_TESTS)
  add_test(NAME example.saxpy COMMAND example_saxpy)
  set_tests_properties(example.saxpy PROPERTIES PASS_REGULAR_EXPRESSION "^y\\[0\\] = 7\n$" LABELS example)
endif()

add_executable(example_jacobi)
target_link_libraries(example_jacobi PRIVATE yoke::grid)
yoke_add_loop_code(example_jacobi ${YOKE_FIRST_VARIANT} jacobi.cu)

if(YOKE_HAS_CUDA)
  foreach(variant ${YOKE_VARIANTS})
    yoke_variant_suffix(${variant})
    add_executable(example_saxpy_cuda${suffix})
    target_link_libraries(example_saxpy_cuda${suffix} PRIVATE yoke${suffix})
    yoke_add_device_code(example_saxpy_cuda${suffix} ${variant} saxpy_cuda.cu)
  endforeach()
  if(TARGET example_saxpy_cuda_emulated)
    add_test(NAME emulated.example.saxpy_cuda COMMAND example_saxpy_cuda_emulated)
    set_tests_properties(emulated.example.saxpy_cuda PROPERTIES
      PASS_REGULAR_EXPRESSION "^y\\[99999\\] = 7\n$" LABELS example)
  endif()
endif()

# The folders are projects of their own, which a test builds against the installed package. This shows them to
# clang-tidy, and also the one example that only nvcc compiles.
add_library(example_projects OBJECT EXCLUDE_FROM_ALL
  c/saxpy.c plugin/client.cpp plugin/plugin.cpp tutorial/count.cpp tutorial/plugin.cpp)
yoke_add_as_host_code(example_projects host jacobi.cu)
target_link_libraries(example_projects PRIVATE yoke::grid)
set_target_properties(example_projects PROPERTIES UNITY_BUILD OFF)
