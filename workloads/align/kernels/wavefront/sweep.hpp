#pragma once

// Runs the strip kernel over a region of a band, as a wavefront of tiles on a team of threads. It can save checkpoints,
// from which the traceback recomputes single tiles.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/wavefront/band.hpp"
#include "kernels/wavefront/checkpoints.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// The best scores that a sweep has found among the cells where an alignment may end.
struct EndCandidates {
  void include(const EndCandidates& other) {
    peak = std::max(peak, other.peak);
    if (other.last_column.beats(last_column)) last_column = other.last_column;
  }

  std::int32_t best_score() const { return std::max(peak, last_column.score); }

  /// The highest result of `StripKernel::advance`. `Traceback::locate` finds its cell from the checkpoints.
  std::int32_t peak = no_score;
  /// The best end in the matrix's last column.
  EndCell last_column;
};

/// Whether a kernel may use all threads of its team. One that runs within a parallel call of the team may not.
enum class Threads : bool { one, whole_team };

/// Computes regions of a band. If it uses the whole team, each thread needs `scratch_bytes_per_thread` of scratch
/// memory.
class Sweeper {
 public:
  static constexpr std::size_t scratch_bytes_per_thread = StripLayout::max_state_bytes + 64;

  Sweeper(Band& band, Team& team, Threads threads)
      : band_(band), pair_(band.pair()), team_(team), members_(threads == Threads::one ? 1 : team.size()) {}

  /// Returns the largest number of threads that still speeds up so many strips of so many blocks each.
  static unsigned useful_threads(std::size_t strips, std::size_t blocks);

  Band& band() const { return band_; }
  const Team& team() const { return team_; }
  /// Returns how many strips of so many blocks a sweep should have, to keep its threads busy.
  std::size_t strips_per_sweep(std::size_t blocks) const;

  /// Computes the band within `region`, and saves checkpoints in `keep` unless that is null.
  ///
  /// If `from` is null, the region must consist of the first whole strips that no sweep has computed yet. Otherwise it
  /// must be the top left part of a tile of `from`.
  EndCandidates sweep(const Region& region, const Checkpoints* from, const Checkpoints* keep);
  /// Computes the top left part of a leaf of `from`, and records its trace flags, starting at the strip's first block.
  void record(const Region& leaf, const Checkpoints& from, StripRecord record);

 private:
  void restore_border(const Region& region, const Checkpoints& from);
  /// Prefetches a part of the border, which another core has just written.
  void prefetch_border(IndexRange blocks) const;
  void enter_strip(std::size_t strip, std::size_t block, const Checkpoints* from, std::byte* state) const;
  std::int32_t advance(std::size_t strip, IndexRange blocks, std::byte* state, const Checkpoints* keep) const;
  EndCell best_in_last_column(std::size_t strip, const std::byte* state) const;

  Band& band_;
  const StripPair& pair_;
  Team& team_;
  unsigned members_;
};

}  // namespace yoke::align::kernels
