#include "all_kernels.hpp"

#include "bench/offload_kernels.hpp"

namespace yoke::cli {

void register_all_kernels(Registry& registry) {
  register_workload_kernels(registry);
  register_offload_kernels(registry);
  registry.add(empty_kernel, {.cpu = [](Team& /*team*/) {}, .cuda = [](cuda::Context& /*context*/) {}});
}

}  // namespace yoke::cli
