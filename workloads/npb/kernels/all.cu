// Compiles all benchmarks as one unit, because each would spend more compile time in the headers than in its own code.

#include "kernels/bt.cu"
#include "kernels/ep.cu"
#include "kernels/flow.cu"
#include "kernels/lu.cu"
#include "kernels/mg.cu"
#include "kernels/sp.cu"
