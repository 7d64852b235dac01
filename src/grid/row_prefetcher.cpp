#include "grid/row_prefetcher.hpp"

#include "grid/storage.hpp"

namespace yoke::grid::detail {

namespace {
constexpr Index line_bytes = 64;
}

void RowPrefetcher::set_rows(const Point4& first, std::size_t axis, Index step, Index count, const Point4& then) {
  count_ = 0;
  for (const ArrayDescriptor& descriptor : descriptors_) {
    const Prefetch& what = descriptor.prefetch;
    const Index lines = (what.rows * descriptor.strides[2] * descriptor.element_bytes + line_bytes - 1) / line_bytes;
    const Index step_bytes =
        step * descriptor.strides[axis] * (axis == 2 ? what.rows : what.planes) * descriptor.element_bytes;
    for (Index plane = 0; plane < what.planes && lines > 0 && count_ < streams_.size(); ++plane) {
      const auto address = [&](const Point4& row) {
        const Point4 point{row[0], row[1] * what.planes + what.planes_ahead + plane, row[2] * what.rows,
                           descriptor.held.begin[fastest_axis]};
        return reinterpret_cast<std::uintptr_t>(descriptor.data) +
               offset_in(descriptor, point) * descriptor.element_bytes;
      };
      streams_[count_++] = {
          address(count > 0 ? first : then), address(then), lines, step_bytes - lines * line_bytes, lines, count, 0};
    }
  }
}

void RowPrefetcher::fetch(Index points, Index row_points) {
  const double rows = rows_per_row_ * static_cast<double>(points) / static_cast<double>(row_points);
  for (RowStream& stream : std::span(streams_).first(count_)) {
    stream.credit_lines += rows * static_cast<double>(stream.row_lines);
    while (stream.credit_lines >= 1) {
      const Index lines = std::min(static_cast<Index>(stream.credit_lines), stream.lines_left);
      const std::uintptr_t end = stream.next + lines * line_bytes;
      for (std::uintptr_t line = stream.next; line != end; line += line_bytes) {
        __builtin_prefetch(reinterpret_cast<const void*>(line), 0, 2);  // NOLINT(performance-no-int-to-ptr)
      }
      stream.next = end;
      stream.credit_lines -= static_cast<double>(lines);
      if ((stream.lines_left -= lines) > 0) continue;
      stream.next = --stream.rows_left == 0 ? stream.then : end + stream.skipped_bytes;
      stream.lines_left = stream.row_lines;
    }
  }
}

}  // namespace yoke::grid::detail
