#pragma once

// The part of a pair's matrix that the wavefront kernel computes: a range of blocks in each strip.
//
// Where a strip needs a cell outside the band, it uses a lower bound for it. So no cell comes out too high, and a cell
// comes out exact if a best path to it lies within the band.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "kernels/arena.hpp"
#include "kernels/wavefront/strip.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// A part of the matrix, in whole strips and whole blocks of steps. Each strip starts later than the one above, so the
/// corners of a region may hold no cells.
struct Region {
  IndexRange strips;
  IndexRange blocks;
};

constexpr std::size_t size_of(IndexRange range) { return range.end - range.begin; }

/// How a matrix of a given size divides into strips and blocks.
struct StripGeometry {
  StripLayout layout;
  std::size_t rows = 0;
  std::size_t columns = 0;

  Region whole() const;
  /// Returns the blocks in which `strip` has cells.
  IndexRange blocks_of(std::size_t strip) const;
  std::size_t max_blocks_of_a_strip() const { return (columns + layout.skew()) / block_steps + 2; }
  /// Returns the most blocks that a strip needs to cover `diagonals`.
  std::size_t max_blocks_for(Diagonals diagonals) const;
};

/// A band of a pair's matrix. It is laid out from the top down, so a strip's extent may depend on the scores above it.
class Band {
 public:
  /// Holds the pair in the kernel's layout, and the border between two strips. The band has no strip yet.
  Band(const StripPair& pair, const Team& team, Arena& arena);

  static std::size_t scratch_bytes(const StripKernel& kernel, std::size_t query_length, std::size_t target_length);
  /// Whether the lower bounds around any band of such a pair fit in 32 bits. If not, only a whole matrix may be swept.
  static bool is_possible(const Rules& rules, std::size_t query_length, std::size_t target_length);

  const StripPair& pair() const { return pair_; }
  const StripGeometry& geometry() const { return geometry_; }

  /// Adds the next strip, with all its cells on `diagonals`. It never starts further left than the strip above.
  void add_strip(Diagonals diagonals);
  /// Returns the blocks of `strip` that lie in both the band and `region`. The range may be empty.
  IndexRange blocks_of(std::size_t strip, const Region& region) const;

  /// Sets `state` to the start of `strip`. The strip above must have passed that point.
  void start(std::size_t strip, std::byte* state);
  /// Fills the border above `strip` in those of `blocks` that the strip above does not reach.
  void complete_border(std::size_t strip, IndexRange blocks) const;
  /// Takes the state in which `strip` has ended, and returns whether it has reached the matrix's last column.
  bool finish(std::size_t strip, const std::byte* state);

  /// Returns the columns from the first to the last block in the last row of `strip` for which `holds(column, score)`
  /// is true of the block's last cell. No later strip may have started.
  template <class Holds>
  std::optional<IndexRange> columns_where(std::size_t strip, const Holds& holds) const {
    const Strip& own = strips_[strip];
    const auto column_at = [&](std::size_t step) {
      const std::size_t lag = (strip + 1) * geometry_.layout.skew();
      return std::min(std::max(step + 1, lag) - lag, geometry_.columns);
    };
    const std::size_t begin = own.blocks.begin * block_steps;
    std::size_t first = begin + block_steps - 1;
    std::size_t last = own.blocks.end * block_steps - 1;
    for (std::int32_t score = own.first_score + rise(begin, first); !holds(column_at(first), score);
         first += block_steps) {
      if (first == last) return std::nullopt;
      score += rise(first, first + block_steps);
    }
    for (std::int32_t score = own.last_score; !holds(column_at(last), score); last -= block_steps) {
      score -= rise(last - block_steps, last);
    }
    return IndexRange{column_at(first + 1 - block_steps), column_at(last) + 1};
  }

 private:
  /// A strip's blocks, and the first and last H that it has written to the border, which holds only their low bits.
  struct Strip {
    IndexRange blocks;
    std::int32_t first_score = 0;
    std::int32_t last_score = 0;
  };

  bool starts_within(std::size_t strip) const { return strips_[strip].blocks.begin > geometry_.blocks_of(strip).begin; }
  bool reaches_end(std::size_t strip) const { return strips_[strip].blocks.end == geometry_.blocks_of(strip).end; }
  std::int32_t rise(std::size_t from, std::size_t to) const { return pair_.kernel.border_rise(pair_, from, to); }

  StripPair pair_;
  StripGeometry geometry_;
  std::span<Strip> strips_;
};

}  // namespace yoke::align::kernels
