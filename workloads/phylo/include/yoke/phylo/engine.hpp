#pragma once

// A low-level likelihood engine, comparable to BEAGLE, for programs that traverse their own trees.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "yoke/export.h"
#include "yoke/pool.hpp"
#include "yoke/precision.hpp"

namespace yoke::phylo {

/// Adds the kernels that an `Engine` or a `Scorer` needs. Call it on `DeviceOptions::kernels` before opening a device.
YOKE_API void register_kernels(Registry& registry);

/// The eigendecomposition Q = V L V^-1 of a rate matrix. Matrices are row-major, and the rows of Q are indexed by the
/// parent's state.
struct EigenSystem {
  std::vector<double> vectors;  ///< V, with the eigenvectors as its columns.
  std::vector<double> inverse;  ///< V^-1.
  std::vector<double> values;   ///< The real parts of the eigenvalues.
  /// The imaginary parts, or empty if all are 0. The two eigenvalues of a conjugate pair a ± bi must be adjacent. They
  /// stand for the block {a, b; -b, a} of L.
  std::vector<double> imaginary_values;
};

/// Computes likelihoods by Felsenstein's pruning algorithm, on numbered buffers that stay on the devices.
///
/// There are three kinds of buffer: partial likelihoods ("partials"), transition matrices and scale factors. Each
/// keeps its contents until it is overwritten. The site patterns are split over the pool's devices in proportion to the
/// devices' weights, or else to their speeds on a short trial.
///
/// Calls that return nothing are queued. The next call that returns a value sends them to the devices as one task,
/// waits for it, and throws any error that they caused. A bad index or size is caught earlier: the faulty call itself
/// throws `InvalidArgument`.
///
/// Only one thread at a time may use an engine.
class YOKE_API Engine {
 public:
  using Index = std::uint32_t;

  /// The dimensions of the problem, and the number of buffers of each kind.
  struct Sizes {
    std::size_t states = 4;
    std::size_t categories = 1;  ///< Rate categories.
    std::size_t patterns = 0;
    std::size_t tips = 0;
    std::size_t partials = 0;
    std::size_t matrices = 0;
    std::size_t scales = 0;
    /// The precision of the partials. Transition matrices, logarithms and sums are always computed in double.
    Precision precision = Precision::full;
  };

  /// A child node, and the transition matrix of the branch above it. The tips are nodes 0 to `tips - 1`, and the
  /// buffers of partials are numbered after them.
  struct Branch {
    Index node = 0;
    Index matrix = 0;
  };

  /// One step of pruning: computes the partials of the node `destination` from those of its two children.
  struct Operation {
    Index destination = 0;
    Branch first;
    Branch second;
    /// If set, each pattern's partials are divided by a power of two near their largest value, and these factors are
    /// stored in this scale buffer. In double precision, values that are not yet small get the factor 1.
    std::optional<Index> scale_write;
    /// If set, and `scale_write` is not, the partials are divided by the factors already in this scale buffer.
    std::optional<Index> scale_read;
    /// If set, the new factors of `scale_write` are also accumulated in this scale buffer.
    std::optional<Index> cumulative;
  };

  /// One term of each site's likelihood; a mixture model has several. The term is evaluated at the inner node `node`,
  /// or, if `child` is set, across the branch between the two.
  struct Term {
    Index node = 0;
    std::optional<Branch> child;
    std::span<const double> category_weights;
    std::span<const double> frequencies;
    /// The scale buffer with the accumulated factors by which the partials were divided, if they were.
    std::optional<Index> cumulative;
  };

  /// A branch, for derivatives. `upper` holds the partials of the rest of the tree. Pre-order partials are at the same
  /// point as those of `lower`; partials at the branch's upper end need its transition matrix in `matrix`.
  struct Edge {
    Index upper = 0;
    Index lower = 0;
    std::optional<Index> matrix;
    /// The derivative of `matrix`. Without one, the rate matrix times each category's rate gives that by the length.
    Index derivative = 0;
  };

  /// The sums over all patterns, by their weights, of a derivative of the log-likelihood and of its square.
  struct Derivative {
    double sum = 0;
    double sum_of_squares = 0;
  };

  /// The most states that `set_tip` supports. With more, give each tip a buffer of partials instead.
  static constexpr std::size_t max_tip_states = 255;

  /// Allocates all buffers on the devices. Every pattern starts with a weight of 1.
  ///
  /// Throws `InvalidArgument` for more than 1,024 states or categories, and `OutOfMemory` if the buffers do not fit.
  Engine(const Pool& devices, const Sizes& sizes);
  /// Uses no device, and computes on the calling thread. That saves the microsecond that a task costs, which matters
  /// for up to a few hundred patterns of DNA.
  explicit Engine(const Sizes& sizes);
  Engine(Engine&& other) noexcept;
  Engine& operator=(Engine&& other) noexcept;
  ~Engine();

  /// Limits the number of threads on each CPU device. A small problem uses fewer.
  void limit_threads(unsigned count);

  /// Sets the weight of each pattern, which is usually the number of sites that have it.
  void set_pattern_weights(std::span<const double> weights);
  /// Sets a tip's state in each pattern. A value that is not a valid state means missing data.
  void set_tip(Index tip, std::span<const int> states);
  /// Sets a node's partials. `values` is indexed by [category][pattern][state], or by [pattern][state] to give all
  /// categories the same values.
  void set_partials(Index node, std::span<const double> values);
  /// Returns a node's partials, indexed by [category][pattern][state]. Any scaling is not undone.
  std::vector<double> partials(Index node);
  /// Sets a transition matrix. `values` is indexed by [category][parent's state][child's state]. `missing` is the
  /// factor that a tip with missing data contributes.
  void set_matrix(Index matrix, std::span<const double> values, double missing = 1);
  /// Returns a transition matrix, in the layout of `set_matrix`.
  std::vector<double> matrix(Index matrix);

  /// Sets `matrices[i]` to exp(Q * rate * lengths[i]), for the rate of each category.
  void update_matrices(const EigenSystem& system, std::span<const double> rates, std::span<const Index> matrices,
                       std::span<const double> lengths) {
    update_matrices({&system, 1}, rates, matrices, lengths, 0);
  }
  /// Takes one eigensystem, or one for each category. With an `order` of 1 or 2, it computes that derivative by the
  /// length instead.
  void update_matrices(std::span<const EigenSystem> systems, std::span<const double> rates,
                       std::span<const Index> matrices, std::span<const double> lengths, unsigned order);
  /// Queues one step of pruning. The destination must differ from both children.
  void update_partials(const Operation& operation);
  /// Queues one step down the tree, which computes the pre-order partials of a node: the probabilities of its states
  /// together with all data outside its subtree. `first` has the parent's pre-order partials and the matrix of the
  /// node's own branch, and `second` is the sibling. The root's pre-order partials are the states' frequencies.
  ///
  /// Once any partials have been scaled, these are scaled too, by factors that are not kept unless the operation names
  /// a scale buffer. They would otherwise underflow in a deep tree, and derivatives do not depend on their scale.
  void update_pre_order_partials(const Operation& operation);

  /// Sets all factors of a scale buffer to 1.
  void clear_scale(Index scale);
  /// Multiplies the factors in `cumulative` by those in `scale`, which adds their logarithms.
  void add_scale(Index scale, Index cumulative);
  /// Divides the factors in `cumulative` by those in `scale`.
  void remove_scale(Index scale, Index cumulative);
  /// Returns the natural logarithm of each pattern's factor.
  std::vector<double> log_scale_factors(Index scale);

  /// Returns the log-likelihood: for each pattern the logarithm of the sum of the terms, summed by the patterns'
  /// weights.
  ///
  /// Minus infinity means that a site is impossible, or that its partials became so small that they may have lost
  /// digits. In the second case, scale at more nodes and try again.
  double log_likelihood(std::span<const Term> terms);
  /// Returns each pattern's unweighted log-likelihood from the last call of `log_likelihood`.
  std::vector<double> site_log_likelihoods();

  /// Returns the log-likelihood's derivative for each edge. The partials may have any scaling. Leave `frequencies`
  /// empty for pre-order partials, which include them.
  std::vector<Derivative> derivatives(std::span<const Edge> edges, std::span<const double> category_weights,
                                      std::span<const double> frequencies = {});
  /// Returns each pattern's unweighted derivative from the last call of `derivatives`, if that had one edge.
  std::vector<double> site_derivatives();
  /// Returns a matrix by [upper state][lower state] that approximates the log-likelihood's derivative by each entry of
  /// the rate matrix, to first order in the lengths. It is the sum over edges, categories and patterns of length * rate
  /// * weights * upper * lower / the site's likelihood. The edges' `upper` must be pre-order partials.
  std::vector<double> cross_products(std::span<const Edge> edges, std::span<const double> lengths,
                                     std::span<const double> category_weights, std::span<const double> rates);

 private:
  class State;

  std::unique_ptr<State> state_;
};

}  // namespace yoke::phylo
