#pragma once

// The likelihood engine at the level of BEAGLE, for programs that walk their own trees.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "yoke/pool.hpp"
#include "yoke/precision.hpp"

namespace yoke::phylo {

/// Adds the kernels that a device needs for an `Engine` or a `Scorer`.
void register_kernels(Registry& registry);

/// Of a rate matrix Q = V L V^-1. Matrices are row-major, and a row of Q is a parent's state.
struct EigenSystem {
  std::vector<double> vectors;
  std::vector<double> inverse;
  std::vector<double> values;
  /// Empty if all are 0. A conjugate pair a ± bi lies side by side, and is the block {a, b; -b, a} of L.
  std::vector<double> imaginary_values;
};

/// Numbered buffers of partials, matrices and scale factors that stay on the devices, which share the site patterns by
/// their weights. Each keeps its contents until it is overwritten.
///
/// Calls that return nothing are gathered, and go to the devices as one task with the next call that returns something.
/// That call then throws their errors, except for `InvalidArgument`. One thread at a time may use an engine.
class Engine {
 public:
  using Index = std::uint32_t;

  struct Sizes {
    std::size_t states = 4;
    std::size_t categories = 1;
    std::size_t patterns = 0;
    std::size_t tips = 0;
    std::size_t partials = 0;
    std::size_t matrices = 0;
    std::size_t scales = 0;
    /// Of partials. Transition matrices are always computed in double, and so are logarithms and sums.
    Precision precision = Precision::full;
  };

  /// Nodes are the tips, and after them the buffers of partials.
  struct Branch {
    Index node = 0;
    Index matrix = 0;
  };

  struct Operation {
    Index destination = 0;
    Branch first;
    Branch second;
    /// Divides each pattern by a power of two near its largest value, stores that, and adds it to `cumulative`.
    std::optional<Index> scale_write;
    /// Otherwise divides by the factors stored here.
    std::optional<Index> scale_read;
    std::optional<Index> cumulative;
  };

  /// The likelihood at a node that is no tip, or with a `child` across that branch.
  struct Term {
    Index node = 0;
    std::optional<Branch> child;
    std::span<const double> category_weights;
    std::span<const double> frequencies;
    std::optional<Index> cumulative;
  };

  /// Tips can hold so many states; beyond that, give them buffers of partials.
  static constexpr std::size_t max_tip_states = 255;

  /// Throws `InvalidArgument` beyond 1,024 states or categories, and `OutOfMemory`. All patterns weigh 1 at first.
  Engine(const Pool& devices, const Sizes& sizes);
  Engine(Engine&& other) noexcept;
  Engine& operator=(Engine&& other) noexcept;
  ~Engine();

  /// For each device. A small problem takes fewer.
  void limit_threads(unsigned count);

  void set_pattern_weights(std::span<const double> weights);
  /// A number that is no state means missing data.
  void set_tip(Index tip, std::span<const int> states);
  /// By category, pattern and state; or by pattern and state, for all categories.
  void set_partials(Index node, std::span<const double> values);
  std::vector<double> partials(Index node);
  /// By category, parent's state and child's. `missing` is the factor for a tip without data.
  void set_matrix(Index matrix, std::span<const double> values, double missing = 1);
  std::vector<double> matrix(Index matrix);

  /// Sets each matrix to exp(Q * rate * length), for each category's rate.
  void update_matrices(const EigenSystem& system, std::span<const double> rates, std::span<const Index> matrices,
                       std::span<const double> lengths);
  void update_partials(const Operation& operation);

  void clear_scale(Index scale);
  void add_scale(Index scale, Index cumulative);
  void remove_scale(Index scale, Index cumulative);
  std::vector<double> log_scale_factors(Index scale);

  /// Adds up the terms for each site, and then the sites' logarithms by weight. Minus infinity means that a site is
  /// impossible, or has become so small that it may have lost digits: then scale at more nodes.
  double log_likelihood(std::span<const Term> terms);
  /// Those of the last `log_likelihood`, unweighted.
  std::vector<double> site_log_likelihoods();

 private:
  class State;

  std::unique_ptr<State> state_;
};

}  // namespace yoke::phylo
