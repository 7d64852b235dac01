#pragma once

// The dependency graph of a device's tasks. Nothing here takes a lock: the device makes all calls under one lock of its
// own, and adds tasks in the order of submission.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "core/failure.hpp"

namespace yoke::detail {

/// A point in a GPU's queue of work, which work on other streams can be made to wait for. The GPU's engine defines it.
class Fence {
 public:
  virtual ~Fence() = default;
};
using Fences = std::vector<std::shared_ptr<Fence>>;

/// The state of a task with `Task::enqueue_early`. It may start once each of its predecessors is complete or enqueued.
struct EarlyStart {
  /// Counts a predecessor as enqueued. Its work ends at `its_fences`.
  void add_enqueued(const Fences& its_fences) {
    ++enqueued_predecessors;
    fences.insert(fences.end(), its_fences.begin(), its_fences.end());
  }

  unsigned enqueued_predecessors = 0;  ///< Those that are enqueued, but not yet complete.
  bool is_enqueued = false;
  /// What the task's work must wait for. Once it is enqueued, these are what its dependants must wait for.
  Fences fences;
  /// Dependants on other devices, to be called once the task is enqueued.
  std::vector<std::function<void(const Fences&)>> listeners;
};

/// A task in the dependency graph. A node retires (leaves the graph) only after all its predecessors have, even if it
/// failed or was cancelled earlier. Its dependants rely on it to order them after those predecessors.
class Node {
 public:
  /// Whether a dependency only orders two tasks, or also makes the later one fail if the earlier one does.
  enum class Link : std::uint8_t { order_only, carries_failure };

  /// Makes this node depend on `earlier`. This node must stay alive until it retires.
  void wait_for(Node& earlier, Link link);

  /// Adds one thing to wait for, such as an event outside the graph.
  void hold() { ++pending_; }
  /// Undoes one `hold`, and inherits `cause` if that is set. Returns whether the node has become ready.
  bool release(const FailurePtr& cause = nullptr);

  /// Returns whether the node still waits for anything.
  bool is_held() const { return pending_ > 0; }
  /// Returns whether all that it waits for are enqueued predecessors.
  bool may_start_early() const { return early && early->enqueued_predecessors == pending_; }

  /// Tells the dependants that may start early that this node is enqueued, and calls `changed(node)` on each of them.
  template <class Changed>
  void mark_enqueued(const Changed& changed) {
    early->is_enqueued = true;
    const auto tell = [&](const Edge& edge) {
      if (!edge.later->early) return;
      edge.later->early->add_enqueued(early->fences);
      changed(*edge.later);
    };
    if (first_dependant_) tell({first_dependant_, first_link_});
    for (const Edge& edge : more_edges_) tell(edge);
  }

  /// Removes the node from the graph. Calls `changed(node)` on each dependant that has nothing more to wait for, or
  /// that may start early.
  template <class Changed>
  void retire(const Changed& changed) {
    retired_ = true;
    const auto release_dependant = [&](const Edge& edge) {
      Node& later = *edge.later;
      if (later.early && early && early->is_enqueued) --later.early->enqueued_predecessors;
      if (later.release(edge.link == Link::carries_failure ? error : nullptr) || later.early) changed(later);
    };
    if (first_dependant_) release_dependant({first_dependant_, first_link_});
    for (const Edge& edge : std::exchange(more_edges_, {})) release_dependant(edge);
    early.reset();
  }

  bool retired() const { return retired_; }

  /// Why the task failed, or why it must not run. Null if all is well.
  FailurePtr error;
  std::unique_ptr<EarlyStart> early;  ///< Null for an ordinary task, and once the node has retired.

 private:
  struct Edge {
    Node* later = nullptr;
    Link link = Link::order_only;
  };

  unsigned pending_ = 0;  // predecessors and holds that are still outstanding
  bool retired_ = false;
  // Most tasks have at most one dependant, and so need no allocation.
  Link first_link_ = Link::order_only;
  Node* first_dependant_ = nullptr;
  std::vector<Edge> more_edges_;
};

/// Records the last writer and the later readers of each byte range of one buffer, and derives dependencies from them.
class AccessMap {
 public:
  struct Access {
    std::size_t begin = 0;
    std::size_t end = 0;
    bool reads = false;
    bool writes = false;
  };

  /// Makes `task` wait for the earlier accesses that conflict with this one. Add a task's reading accesses before its
  /// others; otherwise its own write would hide an earlier writer's failure from it.
  void add(const std::shared_ptr<Node>& task, const Access& access);

  std::size_t segment_count() const { return segments_.size(); }

 private:
  struct Segment {
    std::size_t end = 0;
    std::shared_ptr<Node> writer;
    std::vector<std::shared_ptr<Node>> readers;  // those that came after the writer
  };
  using Segments = std::map<std::size_t, Segment>;

  /// Splits the segment that spans `offset`, if any. Returns the first segment that starts at or after `offset`.
  Segments::iterator split_at(std::size_t offset);
  /// Forgets retired tasks, except failed writers. It also merges equal neighbours, because otherwise every later
  /// access would pay for the splits of earlier ones.
  void prune();
  /// Extends the previous segment to cover `entry`, if the two are adjacent and equal. Returns whether it did.
  bool merge_with_previous(Segments::iterator entry);

  Segments segments_;  // keyed by first byte; disjoint, with gaps where no access is recorded
  std::size_t added_since_pruning_ = 0;
  std::size_t kept_by_pruning_ = 0;
};

}  // namespace yoke::detail
