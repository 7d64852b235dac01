set(YOKE_WORKLOADS align phylo heat solvate npb)
set(YOKE_WORKLOADS ${YOKE_WORKLOADS} PARENT_SCOPE)

# The instruction sets that SIMD kernels are built for: AVX-512, AVX2 and SSSE3, or NEON. Kernels need vectors whose size
# is known when they are compiled, and use nothing that the other x86 sets add.
set(sets HWY_AVX3|HWY_AVX2|HWY_SSSE3|HWY_NEON|HWY_EMU128|HWY_SCALAR)
if(highway_VERSION VERSION_GREATER_EQUAL 1.0.4)
  string(APPEND sets |HWY_NEON_WITHOUT_AES)
endif()
set(YOKE_SIMD_OPTIONS "-DHWY_DISABLED_TARGETS=(~(${sets}))")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND YOKE_SIMD_OPTIONS -mssse3)
endif()
if(YOKE_SANITIZE MATCHES "address")
  # With these checks on every vector temporary, one kernel takes over five minutes to compile. Bounds stay checked.
  list(APPEND YOKE_SIMD_OPTIONS -fno-sanitize-address-use-after-scope -fno-sanitize=alignment)
  # Only this machine's widest vectors, which reach furthest past an end.
  list(APPEND YOKE_SIMD_OPTIONS -march=native -DHWY_COMPILE_ONLY_STATIC)
endif()

foreach(folder text ${YOKE_WORKLOADS})
  add_subdirectory(${folder})
endforeach()
