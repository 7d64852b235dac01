#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "core/waiting.hpp"
#include "yoke/detail/function_ref.hpp"

namespace yoke::local {

class Worker;

/// Work that can be posted to a worker: leading a task, or one member's part of a team's parallel call.
class WorkItem {
 public:
  virtual void run(Worker& worker) = 0;

 protected:
  ~WorkItem() = default;
};

/// A thread that runs what is posted to it, one item at a time, and otherwise sleeps.
class alignas(detail::cache_line_bytes) Worker {
 public:
  /// Hands `item` to the worker, which must already have taken its previous item.
  void post(WorkItem& item) {
    item_ = &item;
    wakeup_.notify_all();
  }
  /// Takes the posted item back. Returns false if the worker has already taken it.
  bool withdraw() { return item_.exchange(nullptr) != nullptr; }
  /// Spins briefly until an item is posted. A team member calls this when it expects another parallel call.
  void spin_for_next_item() const;

  /// Returns the device's core that the worker serves, or served last.
  unsigned core() const { return core_.load(std::memory_order_relaxed); }
  /// Returns the event count on which the members of this worker's team sleep. It lives here because it must outlive
  /// the team: the last member notifies it when the team may already be destroyed.
  detail::EventCount& team_wakeup() { return team_wakeup_; }

 private:
  friend class Workers;

  std::atomic<WorkItem*> item_{nullptr};
  detail::EventCount wakeup_;
  std::atomic<unsigned> core_{0};
  std::thread thread_;
  alignas(detail::cache_line_bytes) detail::EventCount team_wakeup_;
};

/// The worker threads of a device. Each core has one, and whoever has been assigned the core may post to it.
///
/// A suspended task keeps its workers, because its state is on their stacks. Spare workers then serve its cores.
class Workers {
 public:
  using HasWork = detail::FunctionRef<bool()>;
  /// A worker with nothing to do calls this function repeatedly, and goes to sleep once it returns false.
  using Idle = std::function<bool(unsigned core, HasWork has_posted_work)>;

  /// Pass false for `computing` if the workers sleep through most of their work, as those of a GPU do. They then don't
  /// count as needing a core when other threads decide whether to spin.
  Workers(bool computing, Idle idle) : computing_(computing), idle_(std::move(idle)) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { stop(); }

  /// Starts the threads. `pinned_cores` holds the OS's number of each worker's core, or is empty for no pinning.
  void start(unsigned count, std::span<const unsigned> pinned_cores);
  /// Joins the threads. Nothing may be posted after this.
  void stop();

  Worker& at(unsigned core) const { return *by_core_[core]; }

  /// Returns a worker for each of `cores` that serves no core yet. Returns none if the OS starts no more threads.
  std::vector<Worker*> take_spares(std::span<const unsigned> cores);
  void return_spares(std::span<Worker* const> workers);
  /// Makes `workers` serve `cores`, and replaces them in the list by the workers that did so until now.
  void exchange(std::span<const unsigned> cores, std::span<Worker*> workers);

 private:
  Worker& start_worker(unsigned core);
  void work(Worker& worker);

  std::vector<Worker*> by_core_;
  bool computing_;
  Idle idle_;
  std::atomic<bool> stopping_{false};
  std::vector<unsigned> pinned_cores_;
  std::vector<unsigned> allowed_cores_;

  std::mutex mutex_;  // guards the two lists below
  std::deque<Worker> all_;
  std::vector<Worker*> spares_;
};

}  // namespace yoke::local
