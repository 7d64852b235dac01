#pragma once

// The format of the likelihood tasks. Each task is a small program: a list of transition matrices to compute, and then
// a list of steps. The site patterns are grouped into tiles of 64, and all steps run on one tile before the next. So a
// tile's partials stay in the cache from one step to the next, and tiles are independent of each other.

#include <cstddef>
#include <cstdint>

namespace yoke::phylo::kernels {

inline constexpr unsigned tile_patterns = 64;
inline constexpr std::uint32_t none = UINT32_MAX;

/// Scale factors are powers of two, and scale buffers hold their exponents.
using Exponent = std::int32_t;

/// How partials are rescaled to avoid underflow. The categories of a pattern that share a factor form a "scale row".
enum class Scaling : std::uint32_t {
  /// All categories of a pattern share one factor. A value so small that it may have lost digits is never scaled up,
  /// and
  /// ends as 0, which tells the caller to rescale at more nodes.
  by_caller,
  /// Each category has its own factor, because in a large tree the categories drift further apart than floating point
  /// can represent.
  automatic,
};

/// The dimensions of a program, from which the sizes and offsets of all its arrays follow.
///
/// A tile's partials are indexed by [category][state][pattern], and a matrix by [category][parent's state][code]. A
/// code is what a tip has in a pattern. The first codes are the states, the next one means missing data, and any
/// further ones stand for sets of states.
struct ProgramShape {
  constexpr std::size_t matrix_width() const { return (std::size_t{codes} + 7) / 8 * 8; }
  constexpr std::size_t matrix_size() const { return std::size_t{categories} * states * matrix_width(); }
  constexpr std::size_t partials_size() const { return std::size_t{categories} * states * tile_patterns; }
  constexpr unsigned scale_rows() const { return scaling == Scaling::automatic ? categories : 1; }
  constexpr unsigned categories_per_row() const { return categories / scale_rows(); }
  constexpr std::size_t scale_size() const { return std::size_t{scale_rows()} * tile_patterns; }

  /// A tile's data, which is read-only, holds each pattern's weight and then each tip's codes.
  static constexpr std::size_t tip_offset(std::size_t tip) { return (sizeof(double) + tip) * tile_patterns; }
  constexpr std::size_t tile_data_bytes() const { return tip_offset(tips); }

  /// A tile's state holds its patterns' log-likelihoods, their derivatives, its scale buffers, and then its partials.
  static constexpr std::size_t site_derivatives_offset = sizeof(double) * tile_patterns;
  constexpr std::size_t scale_offset(std::size_t scale) const {
    return 2 * site_derivatives_offset + scale * scale_size() * sizeof(Exponent);
  }
  constexpr std::size_t partials_offset(std::size_t buffer) const {
    return scale_offset(scales) + buffer * partials_size() * real_bytes;
  }
  constexpr std::size_t tile_state_bytes() const { return partials_offset(partials); }

  /// Includes padding, so that a whole vector can be loaded from the last row.
  constexpr std::size_t matrices_bytes() const { return (matrices * matrix_size() * real_bytes + 127) / 64 * 64; }
  /// A resident store holds the matrices, and then each array of the state for all tiles, so that each buffer is
  /// contiguous. The number of tiles is rounded up to an odd one, so that a tile's buffers map to different cache sets.
  constexpr std::size_t stored_tiles() const { return tiles | 1U; }
  constexpr std::size_t stored_offset(std::size_t in_state) const {
    return matrices_bytes() + in_state * stored_tiles();
  }
  constexpr std::size_t store_bytes() const { return stored_offset(tile_state_bytes()); }

  std::uint32_t real_bytes = sizeof(double);
  std::uint32_t states = 0;
  std::uint32_t codes = 0;
  std::uint32_t categories = 0;
  std::uint32_t tiles = 0;
  std::uint32_t tips = 0;
  std::uint32_t partials = 0;
  /// The number of extra buffers of partials, which are numbered after the others. They are not part of the state, and
  /// last only while a tile is being processed.
  std::uint32_t temporary_partials = 0;
  std::uint32_t matrices = 0;
  std::uint32_t scales = 0;
  Scaling scaling = Scaling::by_caller;
  /// The number of sums at the start of the result.
  std::uint32_t sums = 0;
  /// Nonzero if each pattern's log-likelihood is to follow the sums.
  std::uint32_t returns_sites = 0;
  /// The most tiles that may be processed at once.
  std::uint32_t max_workers = none;
  /// The number of patterns in the last tile. The rest of it must have the weight 0, and a back end may skip that.
  std::uint32_t last_tile_patterns = tile_patterns;
};

/// Computes the transition matrix `destination` for a branch of `length`.
///
/// Steps refer to their floating-point inputs by offsets into one array, the program's "numbers". That array begins
/// with the sets of states: for each code that stands for a set, a 1 or 0 for each state.
struct MatrixStep {
  double length = 0;
  std::uint32_t destination = 0;
  /// The offset of the eigenvectors. They are followed by their inverse, the eigenvalues' real parts, their imaginary
  /// parts, and the distance from each eigenvalue to its conjugate (1, -1, or 0 if it is real).
  std::uint32_t eigen_system = 0;
  /// The offset of the categories' rates.
  std::uint32_t category_rates = 0;
  /// 1 or 2 to compute the matrix's first or second derivative by the length instead.
  std::uint32_t derivative = 0;
  /// The distance from one category's eigensystem to the next. With 0, all categories share one.
  std::uint32_t eigen_stride = 0;
};

constexpr std::size_t eigen_system_size(std::size_t states) { return (2 * states + 3) * states; }

/// An operand of a step: a node's partials, carried to the upper end of its branch by a transition matrix.
struct Branch {
  std::uint32_t node = none;    ///< A tip, or a buffer of partials, numbered after the tips. `none` gives all ones.
  std::uint32_t matrix = none;  ///< With `none`, the partials are used as they are. A tip must have a matrix.
};

/// What a step does. The names in parentheses are those of the corresponding functions in MrBayes.
enum class Action : std::uint32_t {
  /// Multiplies the two branches into `destination` (CondLikeDown), which may be the first branch's node if that has no
  /// matrix. Then it may rescale (CondLikeScaler). With `scale_write`, it divides by new factors, stores them there and
  /// accumulates them in `cumulative`. Otherwise, with `scale_read`, it divides by the factors stored there.
  combine,
  /// Multiplies the first branch's node by the second branch, and carries that from the upper end of the first branch
  /// to
  /// its lower end, by the transpose of its matrix, into `destination`. Then it may rescale, as `combine` does.
  propagate_down,
  // These three change the scale buffer `destination`: they set it to zero, or add or subtract `scale_read`.
  clear_scale,
  add_scale,
  remove_scale,
  /// Adds a term to each site's likelihood (CondLikeRoot): the product of the two branches, summed over categories and
  /// states, times the factors of `scale_read`.
  add_term,
  /// Takes the logarithm of each site's likelihood, and adds these by the patterns' weights to the sum `destination`.
  sum_logs,
  /// Computes the derivative of each site's log-likelihood, when the second branch's matrix changes at the rate of
  /// `derivative_matrix`. The first branch is the rest of the tree, and may have any scaling. It adds these derivatives
  /// to the sum `destination` and their squares to the next sum, by the patterns' weights. With automatic scaling, this
  /// must follow the `sum_logs` of a single term.
  derivative,
  /// Adds to the sum `destination + i * states + j` the product of the first branch in state i and the second in state
  /// j, over the site's likelihood. It sums over patterns by their weights, and over categories by the numbers at
  /// `category_factors`. The first branch has no matrix, and the scaling must be `by_caller`.
  cross_products,
  /// Leaves only the mantissas in the partials `destination`, and writes their exponents to the buffer `second`. If
  /// there is a buffer `first`, the exponents in it are added to them.
  split_exponents,
  /// Undoes `split_exponents`, except that each scale row's largest exponent is taken out and added to `cumulative`.
  merge_exponents,
};

/// One instruction of a program. `Action` says which fields each kind of step uses.
struct Step {
  /// Returns the number of sums, from `destination` on, to which the step adds.
  constexpr std::size_t sum_count(const ProgramShape& shape) const {
    if (action == Action::cross_products) return std::size_t{shape.states} * shape.states;
    return action == Action::derivative ? 2 : action == Action::sum_logs ? 1 : 0;
  }

  Action action = Action::combine;
  std::uint32_t destination = 0;
  Branch first;
  Branch second;
  std::uint32_t scale_write = none;
  std::uint32_t scale_read = none;
  std::uint32_t cumulative = none;
  /// The offset in the numbers of a table by [category][state]: the category's weight times the state's frequency.
  std::uint32_t weights = 0;
  std::uint32_t derivative_matrix = none;
  std::uint32_t category_factors = 0;
};

}  // namespace yoke::phylo::kernels
