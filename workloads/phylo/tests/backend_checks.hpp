#pragma once

// Checks that every back end must pass. The expected values come from calculations that share no code with any of them.

#include "yoke/pool.hpp"

namespace yoke::phylo::testing {

/// Checks matrices, partials, new and stored scale factors, and mixtures, through an `Engine` in both precisions.
void expect_engine_correct(const Pool& devices, std::size_t states, std::size_t categories, std::size_t patterns);
void expect_pre_order_derivatives_correct(const Pool& devices, std::size_t states, std::size_t categories,
                                          std::size_t patterns);
void expect_underflow_reported(const Pool& devices);
void expect_random_trees_correct(const Pool& devices, int count);
void expect_wide_stars_correct(const Pool& devices);
void expect_extreme_lengths_correct(const Pool& devices);
void expect_gradient_correct(const Pool& devices);

}  // namespace yoke::phylo::testing
