// Implements `Pool`. A pool of several devices submits through a `Router`; a pool of one submits directly.

#include "yoke/pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "pool/router.hpp"

namespace yoke {
namespace detail {

/// Owns the router and its thread. All copies of a `Pool` share one.
class PoolHandle {
 public:
  explicit PoolHandle(const std::vector<Pool::Member>& members)
      : router_(std::make_shared<pool::Router>(members)), thread_(new std::thread(&pool::Router::run, router_)) {}
  PoolHandle(const PoolHandle&) = delete;
  PoolHandle& operator=(const PoolHandle&) = delete;

  ~PoolHandle() {
    if (fork_guard_.inherited()) {
      // The thread does not exist in the child of a `fork`. Its reference keeps the router from being destroyed.
      std::ignore = thread_.release();
      return;
    }
    router_->close();
    if (NonBlockingScope::active()) {
      thread_->detach();
    } else {
      thread_->join();
    }
  }

  pool::Router& router() const {
    fork_guard_.check();
    return *router_;
  }

 private:
  ForkGuard fork_guard_;
  std::shared_ptr<pool::Router> router_;
  std::unique_ptr<std::thread> thread_;
};

}  // namespace detail

namespace {

std::shared_ptr<detail::EventState> failed_event(detail::FailurePtr failure) {
  auto event = std::make_shared<detail::EventState>();
  event->mark_ended(std::move(failure));
  return event;
}

}  // namespace

Pool::Pool(const std::vector<Member>& members) {
  if (members.empty()) throw InvalidArgument("a pool needs at least one device");
  for (const Member& member : members) {
    if (const double weight = member.weight.value_or(1); !std::isfinite(weight) || weight <= 0) {
      throw InvalidArgument(
          fmt::format("{} has the weight {}; it must be positive and finite", member.device.info().name, weight));
    }
    devices_.push_back(member.device);
    weights_.push_back(member.weight.value_or(1));
  }
  if (std::ranges::none_of(members, [](const Member& member) { return member.weight.has_value(); })) weights_.clear();
  if (members.size() > 1) handle_ = std::make_shared<detail::PoolHandle>(members);
}

std::shared_ptr<detail::EventState> Pool::submit_call(Work work, pool::MakeCall make,
                                                      std::shared_ptr<detail::ResultStorage> result) const {
  for (double* amount : {&work.on_cpu, &work.on_gpu}) {
    if (!std::isfinite(*amount) || *amount < 0) {
      throw InvalidArgument(fmt::format("a task's work is {}; it must be finite and not negative", *amount));
    }
    if (*amount == 0) *amount = 1;  // so that such tasks are still spread over the devices
  }
  if (handle_) return handle_->router().submit(work, std::move(make), std::move(result));

  detail::Call call;
  try {
    call = make(0);
  } catch (...) {
    return failed_event(detail::current_failure("pool"));
  }
  call.result = std::move(result);
  return devices_.at(0).submit(Task<void>(std::move(call))).erased();
}

}  // namespace yoke
