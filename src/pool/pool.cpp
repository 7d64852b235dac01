// Implements `Pool`. A pool of several devices submits through a `PoolBackend`; a pool of one through a
// `DirectBackend`.

#include "yoke/pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/saturating.hpp"
#include "pool/direct_backend.hpp"
#include "pool/pool_backend.hpp"

namespace yoke {
namespace detail {

/// All copies of a `Pool` share one. Replicated data may keep the pool open for longer, but the last copy still waits.
class PoolHandle {
 public:
  explicit PoolHandle(std::shared_ptr<pool::PoolBackend> backend) : backend_(std::move(backend)) {}
  PoolHandle(const PoolHandle&) = delete;
  PoolHandle& operator=(const PoolHandle&) = delete;
  ~PoolHandle() {
    if (!backend_->fork_guard.inherited() && !NonBlockingScope::active()) backend_->router().wait_until_idle();
  }

  pool::PoolBackend& backend() const {
    backend_->fork_guard.check();
    return *backend_;
  }

 private:
  std::shared_ptr<pool::PoolBackend> backend_;
};

DeviceBytes replica_on(const DeviceBytes& replicated, const Device& device) {
  const auto* handle = dynamic_cast<const pool::ReplicatedHandle*>(replicated.handle.get());
  if (!handle) return replicated;
  if (const std::optional<DeviceBytes> copy = handle->replicas->on(device))
    return {copy->handle, copy->offset + replicated.offset, replicated.size};
  if (device.lost()) throw DeviceLost("the device was lost before it had its copy of the data");
  throw OutOfMemory(fmt::format("{} has no copy of the replicated data, for lack of room", device.info().name));
}

DeviceBytes replica_on(const DeviceBytes& replicated, std::size_t member) {
  const auto* pool =
      replicated.handle ? dynamic_cast<pool::PoolBackendBase*>(replicated.handle->owner().get()) : nullptr;
  const std::size_t members = pool ? pool->devices().size() : 1;
  if (member >= members) throw InvalidArgument(fmt::format("a pool of {} devices has no device {}", members, member));
  return pool ? replica_on(replicated, pool->devices()[member]) : replicated;
}

}  // namespace detail

namespace {

std::shared_ptr<detail::Backend> backend_for(detail::PoolContents& contents) {
  if (contents.members.empty()) throw InvalidArgument("a pool needs at least one device");
  for (const Pool::Member& member : contents.members) {
    if (const double weight = member.weight.value_or(1); !std::isfinite(weight) || weight <= 0) {
      throw InvalidArgument(
          fmt::format("{} has the weight {}; it must be positive and finite", member.device.info().name, weight));
    }
  }
  const bool expects_more =
      std::ranges::any_of(contents.servers, [](const auto& each) { return each.devices.empty(); });
  if (contents.members.size() == 1 && !expects_more) return std::make_shared<pool::DirectBackend>(contents.members[0]);
  return std::make_shared<pool::PoolBackend>(contents);
}

}  // namespace

Pool::Pool(const std::vector<Member>& members) : Pool(detail::PoolContents{members}) {}

Pool::Pool(detail::PoolContents& contents) : Queue(backend_for(contents), nullptr) {
  const bool has_weights = std::ranges::any_of(contents.members, [](const Member& each) { return !!each.weight; });
  for (const Member& member : contents.members) {
    devices_.push_back(member.device);
    if (has_weights) weights_.push_back(member.weight.value_or(1));
  }
  if (auto routed = std::dynamic_pointer_cast<pool::PoolBackend>(backend()))
    handle_ = std::make_shared<detail::PoolHandle>(std::move(routed));
}

std::vector<DeviceStatus> Pool::status() const {
  return handle_ ? handle_->backend().statuses() : std::vector{backend()->status()};
}

std::shared_ptr<detail::EventState> Pool::submit_call(Work work, const pool::MakeCall& make,
                                                      std::shared_ptr<detail::ResultStorage> result) const {
  for (const double amount : {work.on_cpu, work.on_gpu}) {
    if (std::isfinite(amount) && amount >= 0) continue;
    throw InvalidArgument(fmt::format("a task's work is {}; it must be finite and not negative", amount));
  }
  auto task = std::make_shared<pool::PoolTask>(work, make, std::move(result));
  if (handle_) {
    handle_->backend().router().submit(task, detail::Submission::block_if_full);
    return task;
  }
  const auto failed = [&task] {
    task->payload = {};
    task->mark_ended(detail::current_failure("pool"));
    return task;
  };
  detail::Call call;
  try {
    call = task->call_for(0, devices_.at(0));
  } catch (...) {
    return failed();
  }
  try {
    return devices_[0].submit(Task<void>(std::move(call))).erased();
  } catch (const InvalidArgument&) {
    return failed();
  }
}

detail::DeviceBytes Pool::replicate_bytes(std::span<const std::byte> bytes, std::string_view name) const {
  return replicate_bytes(bytes.size(), 1, pool::pieces_of(bytes), name);
}

detail::DeviceBytes Pool::replicate_bytes(std::size_t size, std::size_t element_bytes,
                                          const pool::Replicas::NextPiece& next_piece, std::string_view name) const {
  const std::size_t bytes = detail::saturating_multiply(size, element_bytes);
  const auto replicas = std::make_shared<pool::Replicas>(bytes, element_bytes, name);
  return {static_cast<pool::PoolBackendBase&>(*backend()).replicate(replicas, next_piece), 0, bytes};
}

void Pool::run_on_one_device(const Device* preferred, detail::FunctionRef<void(const Device&)> job) const {
  handle_ ? handle_->backend().router().run_on_one_device(preferred, job) : job(devices_.at(0));
}

}  // namespace yoke
