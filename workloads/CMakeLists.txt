set(YOKE_WORKLOADS align phylo heat solvate npb)
set(YOKE_WORKLOADS ${YOKE_WORKLOADS} PARENT_SCOPE)

# The `dev` preset does not optimise, but its tests would take too long if the kernels were not optimised.
set(YOKE_KERNEL_OPTIONS $<$<CONFIG:Debug>:-O1>)

# The instruction sets that SIMD kernels are built for: AVX-512, AVX2 and SSSE3, or NEON. Kernels need vectors whose size
# is known when they are compiled, and use nothing that the other x86 sets add.
set(YOKE_SIMD_OPTIONS ${YOKE_KERNEL_OPTIONS} "-DHWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSSE3|HWY_NEON|HWY_EMU128|HWY_SCALAR))")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND YOKE_SIMD_OPTIONS -mssse3)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
  # Highway's NEON includes AES, which no kernel uses. Without it in the baseline, GCC cannot inline an array of vectors.
  list(APPEND YOKE_SIMD_OPTIONS -march=armv8-a+crypto)
endif()
if(YOKE_SANITIZE MATCHES "address")
  # With these checks on every vector temporary, one kernel takes over five minutes to compile. Bounds stay checked.
  list(APPEND YOKE_SIMD_OPTIONS -fno-sanitize-address-use-after-scope -fno-sanitize=alignment)
  # Only this machine's widest vectors, which reach furthest past an end.
  list(APPEND YOKE_SIMD_OPTIONS -march=native -DHWY_COMPILE_ONLY_STATIC)
endif()

foreach(folder common ${YOKE_WORKLOADS} dvmh)
  add_subdirectory(${folder})
endforeach()
