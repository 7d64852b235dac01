#pragma once

#include <cuda_runtime_api.h>

#include <vector>

namespace yoke::cuda {

/// Returns the compute capabilities that this build has code for, such as 75, in ascending order.
std::vector<int> built_capabilities();

/// Loads a kernel of this build on the calling thread's GPU, and returns CUDA's status.
cudaError_t try_device_code();

}  // namespace yoke::cuda
