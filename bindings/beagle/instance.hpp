#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "abi.hpp"
#include "yoke/phylo/engine.hpp"

namespace yoke::beagle {

/// One BEAGLE instance, implemented on a `phylo::Engine`. The functions correspond to BEAGLE's, and their array
/// arguments must have the sizes that the instance was created with. Any of them can throw the engine's errors.
class Instance {
 public:
  /// The counts that `beagleCreateInstance` takes. `compact` counts the tips that are given as states.
  struct Sizes {
    int tips;
    int partials;
    int compact;
    int states;
    int patterns;
    int eigen_systems;
    int matrices;
    int categories;
    int scales;
  };

  /// The terms of a likelihood, as parallel arrays. If `children` is null, they are evaluated at roots, not at edges.
  struct Terms {
    std::span<const int> nodes;
    const int* children;
    const int* matrices;
    const int* category_weights;
    const int* frequencies;
    const int* cumulative_scales;
  };

  /// The matrices of some branches, as parallel arrays. Either list of derivatives may be null.
  struct MatrixUpdates {
    std::span<const int> matrices;
    const int* first_derivatives;
    const int* second_derivatives;
    const double* lengths;
  };

  /// Branches with the buffers of their post-order and pre-order partials, as parallel arrays.
  struct Edges {
    std::span<const int> post_order;
    const int* pre_order;
    int category_weights;
  };

  Instance(int resource, const Sizes& sizes, long flags);

  void set_thread_count(int count);
  void set_tip_states(int tip, const int* states);
  void set_tip_partials(int tip, const double* partials);
  void set_partials(int buffer, const double* partials);
  void get_partials(int buffer, int cumulative_scale, double* partials);
  void set_pattern_weights(const double* weights);

  void set_eigen_system(int index, const double* vectors, const double* inverse, const double* values);
  void set_frequencies(int index, const double* frequencies);
  void set_category_weights(int index, const double* weights);
  void set_category_rates(int index, const double* rates);

  std::size_t categories() const { return categories_; }
  std::size_t matrix_size() const { return categories_ * states_ * states_; }
  /// Takes one eigensystem, or one for each category.
  void update_matrices(std::span<const int> eigen_systems, int category_rates, const MatrixUpdates& updates);
  void set_matrix(int matrix, const double* entries, double missing);
  void get_matrix(int matrix, double* entries);
  void convolve(int first, int second, int product);
  void add_matrices(int first, int second, int sum);
  void transpose(int matrix, int transposed);

  void update_partials(std::span<const Operation> operations, int cumulative_scale);
  void set_root_pre_order_partials(int buffer, int frequencies);
  void update_pre_order_partials(std::span<const Operation> operations, int cumulative_scale);
  void reset_scale(int scale);
  void add_scales(std::span<const int> scales, int cumulative);
  void remove_scales(std::span<const int> scales, int cumulative);
  void get_log_scale_factors(int scale, double* factors);

  double log_likelihood(const Terms& terms);
  double last_log_likelihood() const { return last_log_likelihood_; }
  void get_site_log_likelihoods(double* sites);

  // Each of the following skips an output that is null.

  /// Computes the derivatives of one term at an edge, and keeps them for the next two functions. `second_derivative`
  /// may be `no_index`.
  void differentiate(const Terms& term, int first_derivative, int second_derivative);
  void get_derivatives(double* first, double* second) const;
  void get_site_derivatives(double* first, double* second) const;
  void edge_derivatives(const Edges& edges, const int* matrices, double* sites, double* sums, double* sums_of_squares);
  /// Adds to `sums`, as BEAGLE does.
  void add_cross_products(const Edges& edges, int category_rates, const double* lengths, double* sums);

 private:
  using Index = phylo::Engine::Index;

  /// Returns the engine's node for one of BEAGLE's buffers. For a tip that holds states, that is the tip itself.
  Index node(int buffer);
  /// Returns the engine's buffer of partials for one of BEAGLE's buffers, and assigns one on first use.
  Index node_with_partials(int buffer);
  phylo::Engine::Operation converted(const Operation& operation, int cumulative_scale);
  std::vector<phylo::Engine::Edge> converted(const Edges& edges);

  std::size_t tips_;
  std::size_t states_;
  std::size_t patterns_;
  std::size_t categories_;
  long flags_;
  phylo::Engine engine_;
  /// The engine's buffer of partials for each of BEAGLE's buffers. Callers ask for about twice as many as they use, so
  /// these are assigned on first use, and the rest of the memory is never touched.
  std::vector<std::optional<Index>> partials_nodes_;
  std::size_t partials_assigned_ = 0;
  std::vector<bool> holds_states_;

  std::vector<phylo::EigenSystem> eigen_systems_;
  std::vector<std::vector<double>> frequencies_;
  std::vector<std::vector<double>> category_weights_;
  std::vector<std::vector<double>> category_rates_;
  std::vector<phylo::Engine::Term> terms_;
  double last_log_likelihood_ = 0;
  /// The first and the second derivative from `differentiate`, in all and for each pattern.
  std::array<double, 2> last_derivatives_{};
  std::array<std::vector<double>, 2> last_site_derivatives_;
};

}  // namespace yoke::beagle
