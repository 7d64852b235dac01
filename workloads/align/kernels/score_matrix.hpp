#pragma once

#include <cstdint>
#include <span>

#include "kernels/arena.hpp"
#include "kernels/rules.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// Fills `cells`, which has a row more than the query has residues and a column more than the target. Writing them
/// takes longer than computing them, so this uses no SIMD.
void fill_score_matrix(const Rules& rules, Codes query, Codes target, Team& team, Arena arena,
                       std::span<std::int32_t> cells);

std::size_t score_matrix_scratch_bytes(std::size_t query_length, std::size_t target_length);

}  // namespace yoke::align::kernels
