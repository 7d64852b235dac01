#pragma once

#include <cstddef>
#include <memory>

namespace yoke::bench {

/// The interface through which `time_tasks` drives a task runtime. Each implementation uses its runtime's usual idioms.
class Runtime {
 public:
  using Body = void (*)();

  virtual ~Runtime() = default;

  /// Hands one task to another thread and waits for it, `count` times.
  virtual void round_trips(std::size_t count, Body body) = 0;
  /// Submits `count` independent tasks from one thread, and waits for all.
  virtual void in_bulk(std::size_t count, Body body) = 0;
};

// Each runtime gets at most `workers` threads. In some runtimes, the calling thread also runs tasks.
std::unique_ptr<Runtime> start_openmp(unsigned workers);
std::unique_ptr<Runtime> start_starpu(unsigned workers);
std::unique_ptr<Runtime> start_tbb(unsigned workers);
std::unique_ptr<Runtime> start_yoke(unsigned workers);
std::unique_ptr<Runtime> start_yoke_singly(unsigned workers);  // without batches

}  // namespace yoke::bench
