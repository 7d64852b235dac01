#pragma once

#include <array>
#include <cstdint>

#include "grid/part_task.hpp"

namespace yoke::grid::detail {

/// Fetches a series of whole rows of the arrays that ask for it, a little with each piece of a row that is computed.
class RowPrefetcher final : public Prefetcher {
 public:
  /// Computing a row fetches `rows_per_row`.
  RowPrefetcher(const PartWork::Descriptors& descriptors, double rows_per_row) : descriptors_(descriptors), rows_per_row_(rows_per_row) {}

  /// Begins with the row of `first`, and goes on by `step` along `axis`. After `count` rows comes that of `then`.
  void set_rows(const Point4& first, std::size_t axis, Index step, Index count, const Point4& then);

  /// Null if there is nothing to fetch.
  Prefetcher* if_active() { return count_ > 0 ? this : nullptr; }
  void fetch(Index points, Index row_points) override;

 private:
  struct RowStream {
    /// They may leave the array, where a prefetch does nothing.
    std::uintptr_t next;
    std::uintptr_t then;
    Index row_lines;
    Index skipped_bytes;  ///< From one row's end to the next one's start.
    Index lines_left;
    Index rows_left;
    double credit_lines;
  };

  const PartWork::Descriptors& descriptors_;
  std::array<RowStream, yoke::detail::max_parameters> streams_;
  std::size_t count_ = 0;
  double rows_per_row_;
};

}  // namespace yoke::grid::detail
