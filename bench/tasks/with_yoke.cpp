// Implements the task benchmark's `Runtime` with yoke's CPU device.

#include <thread>

#include "tasks/runtime.hpp"
#include "yoke/yoke.hpp"

namespace yoke::bench {
namespace {

class YokeRuntime final : public Runtime {
 public:
  YokeRuntime(unsigned workers, bool batches) : batches_(batches), device_(open_device(workers)) {}

  void round_trips(std::size_t count, Body body) override {
    body_ = body;
    for (std::size_t i = 0; i < count; ++i) device_.submit(call_body).wait();
  }

  void in_bulk(std::size_t count, Body body) override {
    body_ = body;
    if (batches_) return device_.submit_batch(count, [](std::size_t /*index*/) { return call_body(); }).wait();
    for (std::size_t i = 1; i < count; ++i) device_.submit(call_body);
    device_.submit(call_body).wait();
    while (device_.status().queued + device_.status().running > 0) std::this_thread::yield();
  }

 private:
  static constexpr Kernel<> call_body{"bench.call_body"};

  Device open_device(unsigned workers) {
    DeviceOptions options{.threads = workers};
    options.kernels.add(call_body, {.cpu = [this](Team& /*team*/) { body_(); }});
    return open("cpu", options);
  }

  bool batches_;
  Body body_ = nullptr;
  Device device_;
};

}  // namespace

std::unique_ptr<Runtime> start_yoke(unsigned workers) { return std::make_unique<YokeRuntime>(workers, true); }
std::unique_ptr<Runtime> start_yoke_singly(unsigned workers) { return std::make_unique<YokeRuntime>(workers, false); }

}  // namespace yoke::bench
