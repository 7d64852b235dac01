#include "runtime/flood.hpp"

#include "support/test_kernels.hpp"

namespace yoke::testing {

// Flattened, because the linker would otherwise pick the tests' unoptimised copies of inline functions.
[[gnu::flatten]] void submit_empty_tasks(const Queue& queue, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) queue.submit(test_kernels::nothing);
}

}  // namespace yoke::testing
