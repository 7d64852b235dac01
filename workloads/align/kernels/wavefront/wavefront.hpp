#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/arena.hpp"
#include "kernels/wavefront/sweep.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// The wavefront kernel, which aligns one pair of any size by computing its anti-diagonals with SIMD on a team of
/// threads. Each thread needs `Sweeper::scratch_bytes_per_thread` of scratch memory.
///
/// It prunes the cells that cannot reach `min_score`. If no alignment reaches that, the result has `no_score`.
class Wavefront {
 public:
  explicit Wavefront(const Rules& rules, Threads threads = Threads::whole_team)
      : rules_(rules), kernel_(strip_kernel(rules)), threads_(threads) {}

  std::int32_t score(Codes query, Codes target, std::int32_t min_score, Team& team, Arena arena) const;
  /// Computes the whole alignment, and reuses the storage of `alignment`. The memory needed is linear in the sequences'
  /// lengths, and the time is little more than that of `score`.
  void trace(Codes query, Codes target, std::int32_t min_score, Team& team, Arena arena, Alignment& alignment) const;
  /// Returns a score that the optimum reaches, from a sweep along the pair's `Guide`. Returns `no_score` if the pair is
  /// too short or too dissimilar to gain by that.
  std::int32_t guided_score(Codes query, Codes target, Team& team, Arena arena) const;

  // None of these results decreases when either length grows.
  std::size_t score_scratch_bytes(std::size_t query_length, std::size_t target_length) const;
  std::size_t trace_scratch_bytes(std::size_t query_length, std::size_t target_length) const;
  unsigned useful_threads(std::size_t query_length, std::size_t target_length) const;
  /// Returns an estimate of the time that `score` takes, in vector operations.
  double cost(std::size_t query_length, std::size_t target_length, std::int32_t min_score = no_score) const;

 private:
  const Rules& rules_;
  StripKernel kernel_;
  Threads threads_;
};

}  // namespace yoke::align::kernels
