#pragma once

#include <array>
#include <cstdint>

#include "grid/part_task.hpp"

namespace yoke::grid::detail {

/// Prefetches a sequence of whole rows of the arrays that are marked `prefetched`. It fetches a few cache lines for
/// each part of a row that is computed, which spreads the memory traffic evenly.
class RowPrefetcher final : public Prefetcher {
 public:
  /// `rows_per_row` is how many rows to fetch for each row that is computed.
  RowPrefetcher(const PartWork::Descriptors& descriptors, double rows_per_row)
      : descriptors_(descriptors), rows_per_row_(rows_per_row) {}

  /// Sets the sequence: `count` rows, starting at that of the point `first` and advancing by `step` along `axis`. It
  /// then continues from the row of the point `then`.
  void set_rows(const Point4& first, std::size_t axis, Index step, Index count, const Point4& then);

  /// Returns this object, or null if there is nothing to fetch.
  Prefetcher* if_active() { return count_ > 0 ? this : nullptr; }
  void fetch(Index points, Index row_points) override;

 private:
  /// The progress in one plane of one array. A line here is a cache line.
  struct RowStream {
    /// These addresses may lie outside the array, which is harmless for a prefetch.
    std::uintptr_t next;
    std::uintptr_t then;
    Index row_lines;
    Index skipped_bytes;  ///< From one row's end to the next one's start.
    Index lines_left;
    Index rows_left;
    double credit_lines;  ///< How many lines are due but not yet fetched.
  };

  const PartWork::Descriptors& descriptors_;
  std::array<RowStream, yoke::detail::max_parameters> streams_;
  std::size_t count_ = 0;
  double rows_per_row_;
};

}  // namespace yoke::grid::detail
