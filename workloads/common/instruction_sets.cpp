// Defines the two functions by which Highway's dispatch chooses an instruction set on x86.
//
// They are all that the tools need of libhwy, which before version 1.3 spends 4 ms on calibrating a timer when it is
// loaded. Each tool's shared library has a hidden copy, so a program that uses Highway itself is not affected.

#include <hwy/targets.h>

#ifndef _Bool
#define _Bool bool  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming): glibc's header is for C
#endif
#include <sys/platform/x86.h>

namespace hwy {

/// It asks glibc, so `GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F` limits the kernels to AVX2.
int64_t SupportedTargets() {
  const bool has_avx2 = CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2) &&
                        CPU_FEATURE_ACTIVE(FMA) && CPU_FEATURE_ACTIVE(F16C) && CPU_FEATURE_ACTIVE(AES) &&
                        CPU_FEATURE_ACTIVE(PCLMULQDQ);
  const bool has_avx512 = has_avx2 && CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512VL) &&
                          CPU_FEATURE_ACTIVE(AVX512DQ) && CPU_FEATURE_ACTIVE(AVX512BW);
  return HWY_SSSE3 | (has_avx2 ? HWY_AVX2 : 0) | (has_avx512 ? HWY_AVX3 : 0);
}

ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

}  // namespace hwy
