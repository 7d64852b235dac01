// Implements the task benchmark's `Runtime` with oneTBB.

#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>

#include "tasks/runtime.hpp"

namespace yoke::bench {
namespace {

class TbbRuntime final : public Runtime {
 public:
  explicit TbbRuntime(unsigned workers) : arena_(static_cast<int>(workers)) {}

  // A task group's wait would run the task on this thread, so poll a flag.
  void round_trips(std::size_t count, Body body) override {
    for (std::size_t i = 0; i < count; ++i) {
      std::atomic<bool> done{false};
      arena_.enqueue([&] {
        body();
        done = true;
      });
      while (!done) continue;
    }
  }

  void in_bulk(std::size_t count, Body body) override {
    arena_.execute([&] {
      tbb::task_group tasks;
      for (std::size_t i = 0; i < count; ++i) tasks.run([body] { body(); });
      tasks.wait();
    });
  }

 private:
  tbb::task_arena arena_;
};

}  // namespace

std::unique_ptr<Runtime> start_tbb(unsigned workers) { return std::make_unique<TbbRuntime>(workers); }

}  // namespace yoke::bench
