#include "grid/slab_prefetcher.hpp"

#include <algorithm>
#include <utility>

#include "grid/storage.hpp"

namespace yoke::grid::detail {
namespace {

constexpr Index cache_line_bytes = 64;
constexpr Index min_plane_bytes = 16 << 10;
/// A plane has left the cache once this many slabs have run without it.
constexpr std::size_t cold_after_slabs = 64;
constexpr std::size_t max_slabs_ahead = 8;

}  // namespace

std::vector<ColdPlane> find_cold_planes(std::span<const Slab> slabs, std::span<const ArgumentUse> arrays) {
  std::vector<ColdPlane> cold;
  std::vector<std::vector<std::size_t>> warm_until(arrays.size());
  for (std::size_t slab = 0; slab < slabs.size(); ++slab) {
    for (const auto& [array, begin, end] : slabs[slab].touched) {
      const Box4& held = array->held[0];
      const std::size_t axis = array->split->first_axis();
      const Index bytes = held.with(axis, 0, 1).size() * array->element.element_bytes;
      if (bytes < min_plane_bytes) continue;
      const std::size_t position =
          std::ranges::find(arrays, array, [](const ArgumentUse& use) { return use.array.get(); }) - arrays.begin();
      warm_until[position].resize(held.extent(axis));
      for (Index plane = std::max(begin, held.begin[axis]); plane < std::min(end, held.end[axis]); ++plane) {
        const Index number = plane - held.begin[axis];
        if (std::exchange(warm_until[position][number], slab + cold_after_slabs) <= slab)
          cold.push_back({slab, position, number * bytes, bytes});
      }
    }
  }
  return cold;
}

void SlabPrefetcher::start_slab(std::size_t slab) {
  slab_ = slab;
  for (; !planes_.empty() && planes_[0].slab <= slab; planes_ = planes_.subspan(1)) fetched_bytes_ = 0;
}

void SlabPrefetcher::fetch(Index points, Index /*row_points*/) {
  if (planes_.empty() || planes_[0].slab > slab_ + max_slabs_ahead) return;
  const ColdPlane& plane = planes_[0];
  const Index share = plane.bytes / members_;
  const std::byte* start = arrays_[plane.array].data + plane.offset_bytes + member_ * share;
  const Index stop =
      std::min(share, fetched_bytes_ + static_cast<Index>(static_cast<double>(points) * bytes_per_point_));
  for (; fetched_bytes_ < stop; fetched_bytes_ += cache_line_bytes) __builtin_prefetch(start + fetched_bytes_, 0, 2);
  if (fetched_bytes_ < share) return;
  planes_ = planes_.subspan(1);
  fetched_bytes_ = 0;
}

}  // namespace yoke::grid::detail
