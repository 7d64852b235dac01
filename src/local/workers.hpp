#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <thread>
#include <vector>

#include "core/waiting.hpp"
#include "yoke/detail/function_ref.hpp"

namespace yoke::local {

/// Something for one worker to do.
class Errand {
 public:
  virtual void run(unsigned core) = 0;

 protected:
  ~Errand() = default;
};

/// One thread for each core, which runs what is posted to it and otherwise sleeps. A worker knows nothing of teams or
/// queues: whoever holds its core may post to it.
class Workers {
 public:
  using HasErrand = detail::FunctionRef<bool()>;
  /// Called by a worker that has nothing to do, until it returns false; then the worker sleeps.
  using Idle = std::function<bool(unsigned core, HasErrand has_errand)>;

  /// Workers that are not `computing` sleep through most of an errand, and so don't count as wanting a core.
  Workers(unsigned count, bool computing, Idle idle) : desks_(count), computing_(computing), idle_(std::move(idle)) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { stop(); }

  /// `pinned_cores` is empty, or has the system's number of each core.
  void start(std::span<const unsigned> pinned_cores);
  /// Joins the threads. Nothing may be posted any more.
  void stop();

  /// The core's previous errand must have been taken up.
  void post(unsigned core, Errand& errand);
  /// Takes the errand back, unless the worker has taken it up.
  bool withdraw(unsigned core) { return desks_[core].errand.exchange(nullptr) != nullptr; }
  /// Spins briefly, for a worker that expects more from its team.
  void linger(unsigned core) const;
  /// For the members of the team that `leader` leads. It outlives the team, so the last to leave can still ring it.
  detail::EventCount& team_bell(unsigned leader) { return desks_[leader].team_bell; }

 private:
  struct alignas(detail::cache_line_bytes) TeamBell : detail::EventCount {};
  struct alignas(detail::cache_line_bytes) Desk {
    std::atomic<Errand*> errand{nullptr};
    detail::EventCount bell;
    TeamBell team_bell;
  };

  void work(unsigned core);

  std::vector<Desk> desks_;
  bool computing_;
  Idle idle_;
  std::vector<std::thread> threads_;
  std::atomic<bool> stopping_{false};
};

}  // namespace yoke::local
