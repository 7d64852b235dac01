#pragma once

#include <cstdint>
#include <span>

#include "kernels/arena.hpp"
#include "kernels/rules.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// Fills `cells` with the matrix H, which has `query.size() + 1` rows and `target.size() + 1` columns. Storing the
/// cells takes longer than computing them, so this uses no SIMD.
void fill_score_matrix(const Rules& rules, Codes query, Codes target, Team& team, Arena arena,
                       std::span<std::int32_t> cells);

std::size_t score_matrix_scratch_bytes(std::size_t query_length, std::size_t target_length);

}  // namespace yoke::align::kernels
