#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <thread>
#include <vector>

#include "core/waiting.hpp"
#include "yoke/detail/function_ref.hpp"

namespace yoke::local {

/// Work that can be posted to a worker: leading a task, or one member's part of a team's parallel call.
class WorkItem {
 public:
  virtual void run(unsigned core) = 0;

 protected:
  ~WorkItem() = default;
};

/// The worker threads of a device, one for each core. A worker runs what is posted to its mailbox and otherwise sleeps.
/// It knows nothing of teams or queues: whoever has been assigned its core may post to it.
class Workers {
 public:
  using HasWork = detail::FunctionRef<bool()>;
  /// A worker with nothing to do calls this function repeatedly, and goes to sleep once it returns false.
  using Idle = std::function<bool(unsigned core, HasWork has_posted_work)>;

  /// Pass false for `computing` if the workers sleep through most of their work, as those of a GPU do. They then don't
  /// count as needing a core when other threads decide whether to spin.
  Workers(unsigned count, bool computing, Idle idle)
      : mailboxes_(count), computing_(computing), idle_(std::move(idle)) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { stop(); }

  /// Starts the threads. `pinned_cores` holds the OS's number of each worker's core, or is empty for no pinning.
  void start(std::span<const unsigned> pinned_cores);
  /// Joins the threads. Nothing may be posted after this.
  void stop();

  /// Hands `item` to the core's worker, which must already have taken its previous item.
  void post(unsigned core, WorkItem& item);
  /// Takes the posted item back. Returns false if the worker has already taken it.
  bool withdraw(unsigned core) { return mailboxes_[core].item.exchange(nullptr) != nullptr; }
  /// Spins briefly until an item is posted. A team member calls this when it expects another parallel call.
  void spin_for_next_item(unsigned core) const;
  /// Returns the event count on which the members of `leader`'s team sleep. It lives here because it must outlive the
  /// team: the last member notifies it when the team may already be destroyed.
  detail::EventCount& team_wakeup(unsigned leader) { return mailboxes_[leader].team_wakeup; }

 private:
  struct alignas(detail::cache_line_bytes) TeamWakeup : detail::EventCount {};
  /// Holds at most one item for one worker.
  struct alignas(detail::cache_line_bytes) Mailbox {
    std::atomic<WorkItem*> item{nullptr};
    detail::EventCount wakeup;
    TeamWakeup team_wakeup;
  };

  void work(unsigned core);

  std::vector<Mailbox> mailboxes_;
  bool computing_;
  Idle idle_;
  std::vector<std::thread> threads_;
  std::atomic<bool> stopping_{false};
};

}  // namespace yoke::local
