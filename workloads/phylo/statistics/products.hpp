#pragma once

#include <cstddef>

namespace yoke::phylo {

/// The number of bootstrap replicates that are computed side by side.
inline constexpr std::size_t block_replicates = 32;
/// The number of rows that `add_products` takes at once.
inline constexpr std::size_t product_rows = 4;

/// Adds the product of the matrices `values` and `counts` to `sums`. They are indexed by [row][pattern],
/// [pattern][replicate] and [row][replicate]. `rows` must be a multiple of `product_rows`.
void add_products(const double* values, const double* counts, std::size_t rows, std::size_t patterns, double* sums);

}  // namespace yoke::phylo
