// Implements the task benchmark's `Runtime` with StarPU and its work-stealing scheduler.

#include <starpu.h>

#include <stdexcept>

#include "tasks/runtime.hpp"

namespace yoke::bench {
namespace {

class StarPuRuntime final : public Runtime {
 public:
  explicit StarPuRuntime(unsigned workers) {
    starpu_conf settings{};
    starpu_conf_init(&settings);
    settings.sched_policy_name = "lws";
    settings.ncpus = static_cast<int>(workers);
    settings.ncuda = settings.nopencl = 0;
    if (starpu_init(&settings) != 0) throw std::runtime_error("StarPU did not start");
    starpu_codelet_init(&codelet_);
    codelet_.cpu_funcs[0] = [](void** /*buffers*/, void* body) { reinterpret_cast<Body>(body)(); };
  }
  ~StarPuRuntime() override { starpu_shutdown(); }

  void round_trips(std::size_t count, Body body) override {
    for (std::size_t i = 0; i < count; ++i) submit(body, true);
  }

  void in_bulk(std::size_t count, Body body) override {
    for (std::size_t i = 0; i < count; ++i) submit(body, false);
    starpu_task_wait_for_all();
  }

 private:
  void submit(Body body, bool wait) {
    starpu_task* task = starpu_task_create();
    task->cl = &codelet_;
    task->cl_arg = reinterpret_cast<void*>(body);
    task->synchronous = wait ? 1 : 0;
    if (starpu_task_submit(task) != 0) throw std::runtime_error("StarPU refused a task");
  }

  starpu_codelet codelet_{};
};

}  // namespace

std::unique_ptr<Runtime> start_starpu(unsigned workers) { return std::make_unique<StarPuRuntime>(workers); }

}  // namespace yoke::bench
