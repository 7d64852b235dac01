// Turns a tree into the steps of a program. Nothing here recurses, so a tree may have any depth.

#include "jobs/traversal.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "kernels/execution.hpp"

namespace yoke::phylo {
namespace {

using kernels::Action;
using kernels::Branch;
using kernels::none;

// A traversal's two scale buffers: the factors of the latest step that rescaled, and the product of all factors so far.
constexpr std::uint32_t latest_scale = 0;
constexpr std::uint32_t total_scale = 1;

/// Appends the steps of a traversal, and allocates its buffers of partials. For each buffer it tracks by how many bits
/// the values may have fallen below 1, so that a step rescales only when an underflow comes within reach.
class StepWriter {
 public:
  /// If `keeps_lengths` is false, the steps must be safe for any branch lengths, down to the shortest that a fit
  /// allows.
  StepWriter(const TraversalInput& input, Precision precision, bool keeps_lengths)
      : input_(input), max_fallen_bits_(precision == Precision::single ? 0 : 300), keeps_lengths_(keeps_lengths) {
    traversal.steps.reserve(input.tips.size());
    traversal.steps.push_back({.action = Action::clear_scale, .destination = total_scale});
  }

  std::uint32_t allocate() {
    if (free_.empty()) {
      fallen_bits_.push_back(0);
      return input_.tip_count + traversal.partials++;
    }
    const std::uint32_t buffer = free_.back();
    free_.pop_back();
    return buffer;
  }
  void release(std::uint32_t node) {
    if (node != none && node >= input_.tip_count) free_.push_back(node);
  }

  std::uint32_t combine(std::uint32_t into, Branch first, Branch second, std::uint32_t cumulative = total_scale) {
    const int fallen = fallen_bits_above(first) + fallen_bits_above(second);
    const bool scales = fallen >= max_fallen_bits_;
    fallen_bits_[into - input_.tip_count] = scales ? -std::ilogb(kernels::ScalingLimits<double>::min_unscaled) : fallen;
    traversal.steps.push_back({Action::combine, into, first, second, scales ? latest_scale : none, none, cumulative});
    return into;
  }

  void sum_logs(std::uint32_t root) {
    traversal.steps.push_back({.action = Action::add_term, .first = {root}, .scale_read = total_scale});
    traversal.steps.push_back({.action = Action::sum_logs});
  }

  Traversal traversal;

 private:
  /// Estimates by how many bits the partials may have fallen below 1 at the upper end of a branch.
  int fallen_bits_above(Branch branch) const {
    constexpr int margin_bits = 24;  // allows for a slow category, a low rate and a rare state
    const int below =
        branch.node == none || branch.node < input_.tip_count ? 0 : fallen_bits_[branch.node - input_.tip_count];
    if (branch.matrix == none) return below;
    const double length =
        keeps_lengths_ ? input_.tree.nodes[branch.matrix + 1].length.value_or(0) : input_.min_fitted_length;
    return below + margin_bits - (length > 0 && length < 1 ? std::ilogb(length) : 0);
  }

  const TraversalInput& input_;
  int max_fallen_bits_;
  bool keeps_lengths_;
  std::vector<int> fallen_bits_;
  std::vector<std::uint32_t> free_;
};

/// The children of each node, ordered by decreasing size of their subtrees. In that order, a node holds a buffer only
/// while a smaller subtree is computed, which keeps the number of buffers logarithmic.
class ChildLists {
 public:
  /// With `skips_empty_branches`, an inner node on a branch of length 0 is dropped, and its parent gets its children.
  ChildLists(const TraversalInput& input, bool skips_empty_branches) : starts_(input.tips.size() + 1) {
    const std::vector<Tree::Node>& nodes = input.tree.nodes;
    const auto is_skipped = [&](std::size_t node) {
      return skips_empty_branches && node > 0 && input.tips[node] == none && nodes[node].length == 0;
    };
    std::vector<std::uint32_t> sizes(nodes.size(), 1);
    for (std::size_t node = nodes.size() - 1; node > 0; --node) sizes[nodes[node].parent] += sizes[node];
    std::vector<std::uint32_t> parents(nodes.size());
    for (std::uint32_t node = 1; node < nodes.size(); ++node) {
      parents[node] = is_skipped(nodes[node].parent) ? parents[nodes[node].parent] : nodes[node].parent;
      if (is_skipped(node)) continue;
      ++starts_[parents[node] + 1];
      children_.push_back(node);
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::ranges::sort(children_, {}, [&](std::uint32_t node) { return std::tuple(parents[node], ~sizes[node], node); });
  }

  std::span<const std::uint32_t> of(std::uint32_t node) const {
    return std::span(children_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> children_;
};

/// Writes the steps that multiply together the contributions of one node's children, one child at a time.
class ChildProduct {
 public:
  /// Over many children, one state's product can underflow relative to another's, and yet be the largest in the end. So
  /// at a wide node, each value's exponent is moved to a separate buffer after every `group` children.
  ChildProduct(std::uint32_t own_node, std::span<const std::uint32_t> children, std::size_t group)
      : node(own_node), children_(children), group_(group) {}

  bool is_complete() const { return done_ == children_.size(); }
  std::uint32_t next_child() const { return children_[done_]; }

  void add(StepWriter& writer, Branch child) {
    if (done_++ == 0) {
      so_far_ = child;
      return;
    }
    multiply(writer, child);
    if (children_.size() <= 2 * group_ || done_ % group_ != 0) return;
    const std::uint32_t before = std::exchange(exponents_, exponents_ == none ? writer.allocate() : exponents_);
    writer.traversal.steps.push_back({Action::split_exponents, so_far_.node, {before}, {exponents_}});
  }

  /// Completes the product, and returns the buffer that holds it.
  std::uint32_t finish(StepWriter& writer) {
    if (so_far_.matrix != none) multiply(writer, {});
    if (exponents_ != none) {
      writer.traversal.steps.push_back({.action = Action::merge_exponents,
                                        .destination = so_far_.node,
                                        .second = {exponents_},
                                        .cumulative = total_scale});
      writer.release(exponents_);
    }
    return so_far_.node;
  }

  const std::uint32_t node;

 private:
  void multiply(StepWriter& writer, Branch child) {
    const bool in_place = so_far_.matrix == none;
    const std::uint32_t product = writer.combine(in_place ? so_far_.node : writer.allocate(), so_far_, child);
    if (!in_place) writer.release(so_far_.node);
    writer.release(child.node);
    so_far_ = {product};
  }

  std::span<const std::uint32_t> children_;
  std::size_t group_;
  std::size_t done_ = 0;
  Branch so_far_;
  std::uint32_t exponents_ = none;
};

/// An inner node of the tree after it has been made binary, by adding branches without a matrix. Node i of the list
/// uses buffer i of the partials. `size` is the number of inner nodes in its subtree.
struct BinaryNode {
  Branch larger;
  Branch smaller;
  std::uint32_t size;
};

/// Returns the inner nodes of the binary tree, with children before their parents.
std::vector<BinaryNode> binary_nodes_of(const TraversalInput& input) {
  const ChildLists children(input, false);
  std::vector<BinaryNode> inner_nodes;
  const auto size_of = [&](Branch branch) {
    return branch.node == none || branch.node < input.tip_count ? 0 : inner_nodes[branch.node - input.tip_count].size;
  };
  std::vector<std::uint32_t> buffers(input.tips.begin(), input.tips.end());
  for (std::uint32_t node = buffers.size(); node-- > 0;) {
    if (input.tips[node] != none) continue;
    std::vector<Branch> queue;
    for (const std::uint32_t child : children.of(node)) queue.push_back({buffers[child], child - 1});
    if (queue.size() == 1) queue.emplace_back();
    // In their given order, two halves of a wide node could each favour one state so much that the other underflows.
    // Shuffling mixes them.
    if (queue.size() > 16) std::shuffle(queue.begin(), queue.end(), std::minstd_rand(node + 1));
    for (std::size_t next = 0; next + 1 < queue.size(); next += 2) {
      if (size_of(queue[next]) < size_of(queue[next + 1])) std::swap(queue[next], queue[next + 1]);
      buffers[node] = input.tip_count + inner_nodes.size();
      inner_nodes.push_back({queue[next], queue[next + 1], size_of(queue[next]) + size_of(queue[next + 1]) + 1});
      queue.push_back({buffers[node]});
    }
  }
  return inner_nodes;
}

Traversal post_order_traversal(const TraversalInput& input, Precision precision, bool keeps_lengths) {
  const std::size_t group = precision == Precision::single ? 2 : 16;  // one short branch can lower a value by 35 bits
  const ChildLists children(input, keeps_lengths);
  StepWriter writer(input, precision, keeps_lengths);
  std::vector<ChildProduct> path{{0, children.of(0), group}};
  while (path.size() > 1 || !path.back().is_complete()) {
    if (ChildProduct& last = path.back(); last.is_complete()) {
      const Branch finished{last.finish(writer), last.node - 1};
      path.pop_back();
      path.back().add(writer, finished);
    } else if (const std::uint32_t child = last.next_child(); input.tips[child] != none) {
      last.add(writer, {input.tips[child], child - 1});
    } else {
      path.emplace_back(child, children.of(child), group);
    }
  }
  writer.sum_logs(path.back().finish(writer));
  return std::move(writer.traversal);
}

}  // namespace

Traversal likelihood_traversal(const TraversalInput& input, Precision precision) {
  return post_order_traversal(input, precision, true);
}

Traversal likelihood_traversal_for_fit(const TraversalInput& input) {
  return post_order_traversal(input, Precision::full, false);
}

Traversal gradient_traversal(const TraversalInput& input) {
  const std::vector<BinaryNode> inner_nodes = binary_nodes_of(input);
  StepWriter writer(input, Precision::full, false);
  writer.traversal.has_gradient = true;
  std::uint32_t root = none;
  for (const BinaryNode& inner : inner_nodes) root = writer.combine(writer.allocate(), inner.larger, inner.smaller);
  writer.sum_logs(root);

  const auto branches = static_cast<std::uint32_t>(input.tips.size() - 1);
  const std::uint32_t rate_matrix = branches + input.tip_count;
  std::vector<std::uint32_t>& differentiated = writer.traversal.differentiated_matrices;
  const auto differentiate = [&](std::uint32_t matrix, std::uint32_t rest, Branch own, std::uint32_t derivative) {
    writer.traversal.steps.push_back({.action = Action::derivative,
                                      .destination = 2 * matrix + 1,
                                      .first = {rest},
                                      .second = own,
                                      .derivative_matrix = derivative});
  };
  // The nodes still to visit on the way down: each one's buffer, and a buffer with the rest of the tree at that node.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> stack{{root, none}};
  while (!stack.empty()) {
    const auto [buffer, above] = stack.back();
    stack.pop_back();
    const BinaryNode& inner = inner_nodes[buffer - input.tip_count];
    for (const auto& [own, sibling] :
         {std::pair(inner.larger, inner.smaller), std::pair(inner.smaller, inner.larger)}) {
      if (own.node == none) continue;
      const std::uint32_t rest = writer.combine(writer.allocate(), {above}, sibling, none);
      if (own.matrix == none) {
        stack.emplace_back(own.node, rest);
        continue;
      }
      if (own.node < input.tip_count) {
        differentiate(own.matrix, rest, own, branches + differentiated.size());
        differentiated.push_back(own.matrix);
      } else {
        stack.emplace_back(own.node, writer.combine(writer.allocate(), {rest, own.matrix}, {}, none));
        differentiate(own.matrix, stack.back().second, {own.node}, rate_matrix);
      }
      writer.release(rest);
    }
    writer.release(above);
  }
  return std::move(writer.traversal);
}

}  // namespace yoke::phylo
