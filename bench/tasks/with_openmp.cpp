// Implements the task benchmark's `Runtime` with OpenMP tasks.

#include <atomic>

#include "tasks/runtime.hpp"

namespace yoke::bench {
namespace {

class OpenMpRuntime final : public Runtime {
 public:
  explicit OpenMpRuntime(unsigned workers) : workers_(workers) {}

  // A taskwait would run the task on this thread, so poll a flag.
  void round_trips(std::size_t count, Body body) override {
    std::atomic<bool> done{false};
#pragma omp parallel num_threads(2)
#pragma omp single
    for (std::size_t i = 0; i < count; ++i) {
      done = false;
#pragma omp task
      {
        body();
        done = true;
      }
      while (!done) continue;
    }
  }

  void in_bulk(std::size_t count, Body body) override {
#pragma omp parallel num_threads(workers_)
#pragma omp single
    for (std::size_t i = 0; i < count; ++i) {
#pragma omp task
      body();
    }
  }

 private:
  unsigned workers_;
};

}  // namespace

std::unique_ptr<Runtime> start_openmp(unsigned workers) { return std::make_unique<OpenMpRuntime>(workers); }

}  // namespace yoke::bench
