#pragma once

#if defined(__x86_64__)
#include <pmmintrin.h>
#endif

namespace yoke::phylo::kernels {

/// While it exists, this thread treats subnormal numbers as zero. Intel's cores take a hundred times as long on them.
class SubnormalsFlushed {
#if defined(__x86_64__)
 public:
  SubnormalsFlushed() { _mm_setcsr(before_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  SubnormalsFlushed(const SubnormalsFlushed&) = delete;
  SubnormalsFlushed& operator=(const SubnormalsFlushed&) = delete;
  ~SubnormalsFlushed() { _mm_setcsr(before_); }

 private:
  unsigned before_ = _mm_getcsr();
#endif
};

}  // namespace yoke::phylo::kernels
