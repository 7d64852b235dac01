// One unit for all, since each would take a compiler longer in the headers than in its own code.

#include "kernels/bt.cu"
#include "kernels/ep.cu"
#include "kernels/flow.cu"
#include "kernels/lu.cu"
#include "kernels/mg.cu"
#include "kernels/sp.cu"
