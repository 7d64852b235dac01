#pragma once

// Aligns one pair of any size on a team. The team needs `Sweeper::scratch_bytes_per_thread`.

#include <cstddef>
#include <cstdint>

#include "kernels/arena.hpp"
#include "kernels/strip.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

class Wavefront {
 public:
  explicit Wavefront(const Rules& rules) : rules_(rules), kernel_(strip_kernel(rules)) {}

  std::int32_t score(Codes query, Codes target, Team& team, Arena arena) const;
  /// Takes memory in proportion to the sequences' lengths, and little more time than `score`. Reuses the storage of
  /// `alignment`.
  void trace(Codes query, Codes target, Team& team, Arena arena, Alignment& alignment) const;

  // Each of these grows with both lengths.
  std::size_t score_scratch_bytes(std::size_t query_length, std::size_t target_length) const;
  std::size_t trace_scratch_bytes(std::size_t query_length, std::size_t target_length) const;
  unsigned useful_threads(std::size_t query_length, std::size_t target_length) const;
  /// The time of `score`, in vector operations.
  double cost(std::size_t query_length, std::size_t target_length) const;

 private:
  const Rules& rules_;
  StripKernel kernel_;
};

}  // namespace yoke::align::kernels
