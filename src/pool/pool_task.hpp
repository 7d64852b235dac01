#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/event_state.hpp"
#include "pool/replicas.hpp"
#include "scheduler/job.hpp"
#include "yoke/pool.hpp"

namespace yoke::pool {

class Router;

/// Builds a task's call for the pool member with the given index.
using MakeCall = std::function<detail::Call(std::size_t member)>;

/// One task of a pool, across all its attempts. The router's mutex guards the fields that change.
struct PoolTask final : detail::EventState, scheduler::Job {
  /// An argument that is a slice of replicated data.
  struct ReplicatedArgument {
    std::size_t index;
    std::shared_ptr<Replicas> replicas;
  };
  /// What the task needs in order to run. It is freed when the task completes, even if the event lives on.
  struct Payload {
    detail::Call call;
    std::vector<ReplicatedArgument> replicated;
    MakeCall make;  ///< If it is set, it replaces all of `call` but the result.
  };

  PoolTask(Pool::Work work, MakeCall make, std::shared_ptr<detail::ResultStorage> result);
  /// Takes the task's work and memory from the plan of `kernel`, which may be null.
  PoolTask(detail::Call&& call, const detail::ErasedKernel* kernel);

  bool cancel() override;
  /// Returns the call for one attempt on the device, which has the given index in the pool.
  detail::Call call_for(std::size_t index, const Device& device) const;
  /// Returns whether the device has the task's replicated data, and as far as is known, enough memory.
  bool fits(const Device& device, const DeviceInfo& info) const;
  /// Like `fits`, but also counts the data that the device has still to get.
  bool will_fit(const Device& device, const DeviceInfo& info) const;
  bool fits_memory(const DeviceInfo& info) const;

  Payload payload;
  std::size_t host_bytes = 0;
  std::size_t min_bytes_on_cpu = 0;
  std::size_t min_bytes_on_gpu = 0;
  detail::Clock::time_point submitted = detail::Clock::now();
  std::weak_ptr<Router> router;
  std::shared_ptr<PoolTask> self;  // keeps the task alive until it completes

  std::size_t unfinished_events = 0;  // of its `after`; the task enters the balancer once there are none
  bool awaits_data = false;           // set while it is out of the balancer, until a device has got its data
  bool may_rerun = true;
  bool stop_requested = false;

  // The current attempt.
  std::optional<std::size_t> member;
  std::size_t position = 0;  // in the member's list of tasks
  std::shared_ptr<detail::EventState> attempt;
  detail::Clock::time_point dispatched;
  bool is_withdrawn = false;

  // The earlier attempts.
  bool has_been_tried = false;
  unsigned losses = 0;
  std::string lost_server;  // the last server that was lost while it had this task
  std::vector<std::size_t> refused_by;
  detail::FailurePtr refusal;  // that of the device with the most memory
  std::size_t refusal_memory_bytes = 0;
};

}  // namespace yoke::pool
