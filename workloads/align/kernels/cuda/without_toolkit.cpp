// Replaces this whole folder in a build without CUDA, where the kernels have no GPU entry points.

#include "kernels/implementations.hpp"

void yoke::align::kernels::extend_to_gpus(Implementations& /*kernels*/) {}
