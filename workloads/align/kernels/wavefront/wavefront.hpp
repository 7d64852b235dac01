#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/arena.hpp"
#include "kernels/wavefront/strip.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// The wavefront kernel, which aligns one pair of any size by computing its anti-diagonals with SIMD on a team of
/// threads. Each thread needs `Sweeper::scratch_bytes_per_thread` of scratch memory.
class Wavefront {
 public:
  explicit Wavefront(const Rules& rules) : rules_(rules), kernel_(strip_kernel(rules)) {}

  std::int32_t score(Codes query, Codes target, Team& team, Arena arena) const;
  /// Computes the whole alignment, and reuses the storage of `alignment`. The memory needed is linear in the sequences'
  /// lengths, and the time is little more than that of `score`.
  void trace(Codes query, Codes target, Team& team, Arena arena, Alignment& alignment) const;

  // None of these results decreases when either length grows.
  std::size_t score_scratch_bytes(std::size_t query_length, std::size_t target_length) const;
  std::size_t trace_scratch_bytes(std::size_t query_length, std::size_t target_length) const;
  unsigned useful_threads(std::size_t query_length, std::size_t target_length) const;
  /// Returns an estimate of the time that `score` takes, in vector operations.
  double cost(std::size_t query_length, std::size_t target_length) const;

 private:
  const Rules& rules_;
  StripKernel kernel_;
};

}  // namespace yoke::align::kernels
