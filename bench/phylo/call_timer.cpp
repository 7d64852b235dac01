// A library for LD_PRELOAD that adds up the time that a program spends in BEAGLE's calls, and prints it at exit.

#include <dlfcn.h>

#include <atomic>
#include <chrono>
#include <cstdio>

#include "yoke/export.h"

namespace {

using Clock = std::chrono::steady_clock;

std::atomic<Clock::rep> ticks_inside{0};

[[gnu::destructor]] void report() {
  const std::chrono::duration<double> seconds = Clock::duration(ticks_inside);
  if (ticks_inside > 0) std::printf("Seconds inside the library: %.6f\n", seconds.count());
}

/// The timed functions take up to seven integers or pointers, so one signature passes on the arguments of each.
using Function = int(long, long, long, long, long, long, long);

Function* in_library(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libhmsbeagle.so.1", RTLD_NOW), name));
}

}  // namespace

#define YOKE_TIMED(name)                                                     \
  YOKE_API Function timed_##name asm(#name);                                 \
  int timed_##name(long a, long b, long c, long d, long e, long f, long g) { \
    static Function* const function = in_library(#name);                     \
    const Clock::time_point start = Clock::now();                            \
    const int status = function(a, b, c, d, e, f, g);                        \
    ticks_inside += (Clock::now() - start).count();                          \
    return status;                                                           \
  }

// These are all that BEAST calls once its chain has started.
YOKE_TIMED(beagleSetEigenDecomposition)
YOKE_TIMED(beagleSetCategoryRates)
YOKE_TIMED(beagleSetCategoryWeights)
YOKE_TIMED(beagleSetStateFrequencies)
YOKE_TIMED(beagleUpdateTransitionMatrices)
YOKE_TIMED(beagleUpdatePartials)
YOKE_TIMED(beagleResetScaleFactors)
YOKE_TIMED(beagleAccumulateScaleFactors)
YOKE_TIMED(beagleCalculateRootLogLikelihoods)
YOKE_TIMED(beagleGetSiteLogLikelihoods)
