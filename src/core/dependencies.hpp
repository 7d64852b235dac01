#pragma once

// The dependency graph of a device's tasks. Nothing here takes a lock: the device makes all calls under one lock of its
// own, and adds tasks in the order of submission.

#include <cstddef>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "core/failure.hpp"

namespace yoke::detail {

/// A task in the dependency graph. A node retires (leaves the graph) only after all its predecessors have, even if it
/// failed or was cancelled earlier. Its dependants rely on it to order them after those predecessors.
class Node {
 public:
  /// Whether a dependency only orders two tasks, or also makes the later one fail if the earlier one does.
  enum class Link { order_only, carries_failure };

  /// Makes this node depend on `earlier`. This node must stay alive until it retires.
  void wait_for(Node& earlier, Link link);

  /// Adds one thing to wait for, such as an event outside the graph.
  void hold() { ++pending_; }
  /// Undoes one `hold`, and inherits `cause` if that is set. Returns whether the node has become ready.
  bool release(const FailurePtr& cause = nullptr);

  /// Removes the node from the graph, and calls `ready(node)` on each dependant that has nothing more to wait for.
  template <class Ready>
  void retire(const Ready& ready) {
    retired_ = true;
    const auto release_dependant = [&](const Edge& edge) {
      if (edge.later->release(edge.link == Link::carries_failure ? error : nullptr)) ready(*edge.later);
    };
    if (first_edge_.later) release_dependant(first_edge_);
    for (const Edge& edge : std::exchange(more_edges_, {})) release_dependant(edge);
  }

  bool retired() const { return retired_; }

  /// Why the task failed, or why it must not run. Null if all is well.
  FailurePtr error;

 private:
  struct Edge {
    Node* later = nullptr;
    Link link = Link::order_only;
  };

  unsigned pending_ = 0;  // predecessors and holds that are still outstanding
  bool retired_ = false;
  Edge first_edge_;  // most tasks have at most one dependant, and so need no allocation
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
