#include "yoke/pool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "core/builtin_kernels.hpp"
#include "core/saturating.hpp"
#include "pool/courier.hpp"

namespace yoke {
namespace detail {

/// What the copies of a `Pool` share.
class PoolHandle {
 public:
  explicit PoolHandle(const std::vector<Pool::Member>& members)
      : courier_(std::make_shared<pool::Courier>(members)), thread_(new std::thread(&pool::Courier::run, courier_)) {}
  PoolHandle(const PoolHandle&) = delete;
  PoolHandle& operator=(const PoolHandle&) = delete;

  ~PoolHandle() {
    if (birthplace_.inherited()) {
      std::ignore = thread_.release();  // it does not exist here, and its copy of the courier keeps that untouched
      return;
    }
    courier_->close();
    if (NonBlockingScope::active()) {
      thread_->detach();
    } else {
      thread_->join();
    }
  }

  pool::Courier& courier() const {
    birthplace_.check();
    return *courier_;
  }

 private:
  Birthplace birthplace_;
  std::shared_ptr<pool::Courier> courier_;
  std::unique_ptr<std::thread> thread_;
};

}  // namespace detail

namespace {

std::shared_ptr<detail::EventState> failed_event(detail::FailurePtr failure) {
  auto event = std::make_shared<detail::EventState>();
  event->mark_ended(std::move(failure));
  return event;
}

/// Calls `step(member)` for each copy, and drops the copies of lost devices. Throws if that leaves none.
template <class Step>
void for_each_copy(std::vector<std::optional<Buffer<std::byte>>>& copies, const Step& step) {
  for (std::size_t member = 0; member < copies.size(); ++member) {
    try {
      if (copies[member]) step(member);
    } catch (const DeviceLost&) {
      copies[member].reset();
      if (std::ranges::none_of(copies, [](const auto& copy) { return copy.has_value(); })) throw;
    }
  }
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
  }
  if (members.size() > 1) handle_ = std::make_shared<detail::PoolHandle>(members);
}

std::shared_ptr<detail::EventState> Pool::submit_call(double work, pool::MakeCall make,
                                                      std::shared_ptr<detail::ResultStorage> result) const {
  if (!std::isfinite(work) || work < 0) {
    throw InvalidArgument(fmt::format("a task's work is {}; it must be finite and not negative", work));
  }
  // Tasks of no work must still take turns over the devices.
  if (handle_) return handle_->courier().submit(work > 0 ? work : 1, std::move(make), std::move(result));

  detail::Call call;
  try {
    call = make(0);
  } catch (...) {
    return failed_event(detail::current_failure("pool"));
  }
  call.result = std::move(result);
  return devices_.at(0).submit(Task<void>(std::move(call))).erased();
}

std::vector<std::optional<Buffer<std::byte>>> Pool::replicate_bytes(
    std::size_t size, std::size_t element_bytes, const std::function<detail::HostBytes()>& next_piece) const {
  const std::size_t bytes = detail::saturating_multiply(size, element_bytes);
  std::vector<std::optional<Buffer<std::byte>>> copies(devices_.size(), Buffer<std::byte>());
  for_each_copy(copies, [&](std::size_t member) { copies[member] = devices_[member].allocate<std::byte>(bytes); });

  std::vector<std::optional<Event>> writes(devices_.size());
  const auto await_write = [&](std::size_t member) {
    if (writes[member]) writes[member]->wait();
  };
  for (std::size_t offset = 0; offset < bytes;) {
    const detail::HostBytes piece = next_piece();
    if (piece.bytes.empty() || piece.bytes.size() > bytes - offset) {
      throw InvalidArgument(fmt::format("a piece of {} elements came when {} were missing",
                                        piece.bytes.size() / element_bytes, (bytes - offset) / element_bytes));
    }
    for_each_copy(copies, [&](std::size_t member) {
      await_write(member);
      writes[member] = devices_[member].submit(
          Task<void>({.signature = {detail::copy_kernel.name, decltype(detail::copy_kernel)::parameters},
                      .arguments = {piece, copies[member]->slice(offset, piece.bytes.size()).erased()}}));
    });
    offset += piece.bytes.size();
  }
  for_each_copy(copies, await_write);
  return copies;
}

}  // namespace yoke
