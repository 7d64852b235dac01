// Configuring compiles this file to learn whether nvcc works with the host's compiler and its C++ library.

#include <chrono>
#include <cmath>

__global__ void probe(double* number) { *number = std::sqrt(*number); }
