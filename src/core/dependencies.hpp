#pragma once

// Which task must wait for which. Nothing here locks; a device calls it all under one lock, in order of submission.

#include <cstddef>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "core/failure.hpp"

namespace yoke::detail {

/// A task in the graph. It retires only after all that it waits for have, even if it has failed or been cancelled
/// before: tasks behind it rely on it to keep them behind those.
class Node {
 public:
  enum class Link { order_only, carries_failure };

  /// This node must live until it retires.
  void wait_for(Node& earlier, Link link);

  /// Counts something outside the graph to wait for.
  void hold() { ++holds_; }
  /// Ends one `hold`. Says whether the node has become ready.
  bool release(const FailurePtr& cause = nullptr);

  /// Calls `ready(node)` on each dependant that has nothing more to wait for.
  template <class Ready>
  void retire(const Ready& ready) {
    retired_ = true;
    const auto pass_on = [&](const Edge& edge) {
      if (edge.later->release(edge.link == Link::carries_failure ? doom : nullptr)) ready(*edge.later);
    };
    if (first_edge_.later) pass_on(first_edge_);
    for (const Edge& edge : std::exchange(more_edges_, {})) pass_on(edge);
  }

  bool retired() const { return retired_; }

  /// Why the task failed, or why it must not run.
  FailurePtr doom;

 private:
  struct Edge {
    Node* later = nullptr;
    Link link = Link::order_only;
  };

  unsigned holds_ = 0;
  bool retired_ = false;
  Edge first_edge_;  // most tasks have one dependant at most, and so allocate nothing
  std::vector<Edge> more_edges_;
};

/// The latest tasks to touch each part of one buffer.
class AccessMap {
 public:
  struct Access {
    std::size_t begin = 0;
    std::size_t end = 0;
    bool reads = false;
    bool writes = false;
  };

  /// Makes `task` wait for the earlier accesses that conflict with this one. Of a task's accesses, add those that read
  /// first, or its own write would hide a failed writer from it.
  void add(const std::shared_ptr<Node>& task, const Access& access);

  std::size_t segment_count() const { return segments_.size(); }

 private:
  struct Segment {
    std::size_t end = 0;
    std::shared_ptr<Node> writer;
    std::vector<std::shared_ptr<Node>> readers;  // since that writer
  };
  using Segments = std::map<std::size_t, Segment>;

  /// The first segment at or after `offset`, once the one that straddles it has been cut.
  Segments::iterator split_at(std::size_t offset);
  /// Also joins neighbours that no longer differ, or every later access would pay for the cuts of earlier ones.
  void forget_retired();
  /// Extends the segment before `entry` over it, if they touch and are alike.
  bool absorb(Segments::iterator entry);

  Segments segments_;  // by first byte; disjoint, with gaps where nothing is remembered
  std::size_t added_since_tidying_ = 0;
  std::size_t kept_by_tidying_ = 0;
};

}  // namespace yoke::detail
