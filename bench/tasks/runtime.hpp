#pragma once

#include <cstddef>
#include <memory>

namespace yoke::bench {

/// A task runtime, driven in its own usual way.
class Runtime {
 public:
  using Body = void (*)();

  virtual ~Runtime() = default;

  /// `count` times: hands one task to another thread, and waits for it.
  virtual void round_trips(std::size_t count, Body body) = 0;
  /// Submits `count` independent tasks from one thread, and waits for all.
  virtual void in_bulk(std::size_t count, Body body) = 0;
};

// Each runs tasks on at most `workers` threads, besides the caller's where the runtime makes that one work.
std::unique_ptr<Runtime> start_openmp(unsigned workers);
std::unique_ptr<Runtime> start_starpu(unsigned workers);
std::unique_ptr<Runtime> start_tbb(unsigned workers);
std::unique_ptr<Runtime> start_yoke(unsigned workers);

}  // namespace yoke::bench
