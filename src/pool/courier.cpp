#include "pool/courier.hpp"

#include <algorithm>

#include "core/backend.hpp"

namespace yoke::pool {
namespace {

std::vector<Balancer::Member> describe(const std::vector<Pool::Member>& members) {
  std::vector<Balancer::Member> described(members.size());
  std::ranges::transform(members, described.begin(), [](const Pool::Member& member) {
    return Balancer::Member{member.device.info().threads, member.weight};
  });
  return described;
}

bool writes_a_buffer(const detail::Call& call) {
  return std::ranges::any_of(call.signature.parameters, [](const detail::Parameter& parameter) {
    return parameter.role == detail::Role::out || parameter.role == detail::Role::in_out;
  });
}

/// The devices of one server are lost together. Empty for a device of this process.
std::string server_of(const Device& device) {
  const std::string name = device.info().name;
  return device.erased()->exportable() ? "" : name.substr(0, name.rfind('#'));
}

detail::FailurePtr cancellation() { return detail::make_failure(ErrorCode::cancelled, "cancelled in the pool"); }

}  // namespace

/// One task, through all its attempts. The courier's lock guards what changes.
struct Courier::Parcel final : detail::EventState, scheduler::Job {
  bool cancel() override {
    const std::shared_ptr<Courier> owner = courier.lock();
    return owner && owner->cancel(*this);
  }

  std::weak_ptr<Courier> courier;
  std::shared_ptr<Parcel> self;  // until it ends
  MakeCall make;
  std::shared_ptr<detail::ResultStorage> result;
  detail::Clock::time_point submitted = detail::Clock::now();

  std::optional<std::size_t> member;  // empty while it waits in the balancer
  std::optional<Event> attempt;
  unsigned attempts = 0;
  std::string lost_server;  // the last that had it
  bool may_rerun = true;
  bool stop_requested = false;
};

Courier::Courier(const std::vector<Pool::Member>& members) : balancer_(describe(members)) {
  for (const Pool::Member& member : members) devices_.push_back(member.device);
}

std::shared_ptr<detail::EventState> Courier::submit(double work, MakeCall make,
                                                    std::shared_ptr<detail::ResultStorage> result) {
  auto parcel = std::make_shared<Parcel>();
  parcel->courier = weak_from_this();
  parcel->demand.work = work;
  parcel->make = std::move(make);
  parcel->result = std::move(result);

  std::unique_lock guard(mutex_);
  if (unfinished_ >= balancer_.capacity()) detail::NonBlockingScope::check_may_block("submitting to a full pool");
  has_room_.wait(guard, [&] { return unfinished_ < balancer_.capacity(); });
  ++unfinished_;
  parcel->self = parcel;
  balancer_.submitted(*parcel);
  has_news_.notify_one();
  return parcel;
}

void Courier::run() {
  const detail::NonBlockingScope scope;
  // Other users may have filled a device's queue. Waiting for that one would idle all the rest.
  std::vector<std::shared_ptr<Parcel>> to_hand_over;
  std::unique_lock guard(mutex_);
  while (!closing_ || unfinished_ + announcing_ > 0) {
    if (scheduler::Job* stranded = balancer_.take_stranded()) {
      end(static_cast<Parcel&>(*stranded), last_loss_, guard);
      guard.lock();
      continue;
    }
    const std::size_t refused_before = to_hand_over.size();
    while (const std::optional<Balancer::Assignment> assignment = balancer_.next()) {
      to_hand_over.push_back(static_cast<Parcel*>(assignment->job)->self);
      to_hand_over.back()->member = assignment->member;
    }
    if (to_hand_over.empty()) {
      has_news_.wait(guard);
      continue;
    }
    if (to_hand_over.size() == refused_before) has_news_.wait_for(guard, std::chrono::milliseconds(1));
    guard.unlock();
    std::erase_if(to_hand_over, [this](const std::shared_ptr<Parcel>& parcel) { return hand_over(parcel); });
    guard.lock();
  }
}

bool Courier::hand_over(const std::shared_ptr<Parcel>& parcel) {
  if (detail::FailurePtr loss = devices_[*parcel->member].erased()->loss()) {
    attempt_ended(parcel, std::move(loss), {});
    return true;
  }
  std::optional<Event> attempt;
  bool may_rerun = true;
  try {
    detail::Call call = parcel->make(*parcel->member);
    call.result = parcel->result;
    may_rerun = !writes_a_buffer(call);
    attempt = devices_[*parcel->member].try_submit(Task<void>(std::move(call)));
  } catch (...) {
    attempt_ended(parcel, detail::current_failure("pool"), {});
    return true;
  }
  std::unique_lock guard(mutex_);
  const bool stop_requested = parcel->stop_requested;
  parcel->attempt = attempt;
  if (attempt) parcel->may_rerun = may_rerun;
  guard.unlock();

  if (!attempt) {
    if (stop_requested) attempt_ended(parcel, cancellation(), {});
    return stop_requested;
  }
  if (stop_requested) attempt->cancel();
  attempt->then([self = shared_from_this(), parcel](const Event& ended) {
    self->attempt_ended(parcel, ended.erased()->failure(), ended.times());
  });
  return true;
}

void Courier::attempt_ended(const std::shared_ptr<Parcel>& parcel, detail::FailurePtr failure, const TaskTimes& times) {
  const std::chrono::duration<double> busy = times.copying + times.running;
  std::unique_lock guard(mutex_);
  const std::size_t member = *parcel->member;
  balancer_.finished({parcel.get(), member}, failure ? 0 : busy.count() * times.threads);
  const bool was_handed_over = std::exchange(parcel->attempt, std::nullopt).has_value();
  has_news_.notify_one();

  if (failure && failure->code == ErrorCode::device_lost) {
    balancer_.lost(member);
    last_loss_ = failure;
    // The bound is for a task that brings devices down, so only a loss that it could have caused counts.
    const std::string server = server_of(devices_[member]);
    if (was_handed_over && (server.empty() || server != std::exchange(parcel->lost_server, server))) ++parcel->attempts;
    if (parcel->may_rerun && !parcel->stop_requested && parcel->attempts < Pool::max_attempts) {
      parcel->member.reset();
      balancer_.submitted(*parcel);
      return;
    }
  }
  parcel->times() = times;
  end(*parcel, std::move(failure), guard);
}

bool Courier::cancel(Parcel& parcel) {
  std::unique_lock guard(mutex_);
  if (parcel.ended()) return false;
  if (!parcel.member) {
    balancer_.cancelled(parcel);
    end(parcel, cancellation(), guard);
    return true;
  }
  parcel.stop_requested = true;
  const std::optional<Event> attempt = parcel.attempt;
  guard.unlock();
  return attempt && attempt->cancel();
}

void Courier::end(Parcel& parcel, detail::FailurePtr failure, std::unique_lock<std::mutex>& guard) {
  const std::shared_ptr<Parcel> last_hold = std::move(parcel.self);
  TaskTimes& times = parcel.times();
  times.queued = detail::Clock::now() - parcel.submitted - times.copying - times.running;
  parcel.mark_ended(std::move(failure));
  --unfinished_;
  ++announcing_;
  has_room_.notify_one();
  guard.unlock();

  parcel.notify();
  // Inside a callback, the user's callbacks are put off until it returns. As one more of them, this comes after theirs.
  parcel.on_end([self = shared_from_this(), last_hold] {
    last_hold->make = nullptr;
    last_hold->result = nullptr;
    const std::scoped_lock relocked(self->mutex_);
    if (--self->announcing_ == 0 && self->closing_) self->has_news_.notify_one();
  });
}

void Courier::close() {
  const std::scoped_lock guard(mutex_);
  closing_ = true;
  has_news_.notify_one();
}

}  // namespace yoke::pool
