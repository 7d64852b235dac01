#pragma once

#include "support/matchers.hpp"
#include "support/patience.hpp"
#include "support/process.hpp"
#include "support/test_kernels.hpp"

namespace yoke::testing {

/// Opens an unpinned `cpu` device with the test kernels. It may have more threads than the machine has cores.
inline Device open_embedded(DeviceOptions options) {
  options.kernels = test_kernels::all();
  return open("cpu", options);
}

/// Runs `body` on a team of `size` threads, and rethrows its error.
inline void on_team(unsigned size, std::function<void(Team&)> body, const Plan& plan = {}) {
  open_embedded({.threads = size}).submit(closure(std::move(body), plan).threads(size)).wait();
}

/// Waits until the process has exactly `count` workers, and returns them. A closed device's workers take a moment to
/// exit.
inline std::vector<pid_t> await_workers(std::size_t count) {
  std::vector<pid_t> workers;
  eventually([&] {
    workers = worker_threads();
    return workers.size() == count;
  });
  EXPECT_THAT(workers, SizeIs(count));
  return workers;
}

}  // namespace yoke::testing
