// A matrix product with one replicate in each lane. Highway compiles this file once for each instruction set.

#include <array>

#include "statistics/products.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "statistics/products_simd.cpp"
#include <hwy/foreach_target.h>
// The other Highway headers must come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::phylo::HWY_NAMESPACE {

void add_products_in_lanes(const double* values, const double* counts, std::size_t rows, std::size_t patterns,
                           double* sums) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<double> tag;
  const std::size_t lanes = hn::Lanes(tag);
  for (std::size_t first_row = 0; first_row < rows; first_row += product_rows) {
    for (std::size_t first = 0; first < block_replicates; first += 2 * lanes) {
      // Two vectors for each of four rows stay in registers.
      std::array<hn::Vec<decltype(tag)>, 2 * product_rows> totals;
      const auto sums_at = [&](std::size_t i) {
        return sums + (first_row + i / 2) * block_replicates + first + i % 2 * lanes;
      };
      for (std::size_t i = 0; i < totals.size(); ++i) totals[i] = hn::LoadU(tag, sums_at(i));
      for (std::size_t pattern = 0; pattern < patterns; ++pattern) {
        const auto low = hn::LoadU(tag, counts + pattern * block_replicates + first);
        const auto high = hn::LoadU(tag, counts + pattern * block_replicates + first + lanes);
#pragma GCC unroll 4
        for (std::size_t row = 0; row < product_rows; ++row) {
          const auto value = hn::Set(tag, values[(first_row + row) * patterns + pattern]);
          totals[2 * row] = hn::MulAdd(value, low, totals[2 * row]);
          totals[2 * row + 1] = hn::MulAdd(value, high, totals[2 * row + 1]);
        }
      }
      for (std::size_t i = 0; i < totals.size(); ++i) hn::StoreU(totals[i], tag, sums_at(i));
    }
  }
}

}  // namespace yoke::phylo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::phylo {

HWY_EXPORT(add_products_in_lanes);

void add_products(const double* values, const double* counts, std::size_t rows, std::size_t patterns, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_products_in_lanes)(values, counts, rows, patterns, sums);
}

}  // namespace yoke::phylo
#endif
