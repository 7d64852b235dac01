#pragma once

// The untyped form of a loop. The caller's compiler generates its handlers, and the library decides where they run.

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "yoke/grid/detail/storage.hpp"
#include "yoke/grid/view.hpp"

namespace yoke::grid {

/// In which order a loop must visit the points along an axis.
enum class Order : std::uint8_t {
  any,
  up,
  down,
  /// In any order too, but a point may reach anywhere along this axis, in the rows that it may reach. So it is never
  /// cut.
  uncut,
};

namespace detail {

using Orders = std::array<Order, max_axes>;

constexpr bool is_directed(Order order) { return order == Order::up || order == Order::down; }

/// The points whose last index, less the one before it, lies in a range.
struct Band {
  static constexpr Index unbounded = Index{1} << 60;
  constexpr bool has(const Point4& point) const { return point[3] - point[2] >= begin && point[3] - point[2] < end; }

  Index begin = -unbounded;
  Index end = unbounded;
};

/// Is told of each few points before they are computed.
class Prefetcher {
 public:
  static constexpr Index max_points = 32;
  virtual void fetch(Index points, Index row_points) = 0;

 protected:
  ~Prefetcher() = default;
};

/// Some of a loop's points.
struct LoopChunk {
  constexpr Index index(std::size_t axis, Index step) const {
    return orders[axis] == Order::down ? box.end[axis] - 1 - step : box.begin[axis] + step;
  }

  constexpr Index flat_index_of(const Point4& point) const {
    Index flat_index = 0;
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      flat_index = flat_index * loop_box.extent(axis) + (point[axis] - loop_box.begin[axis]);
    }
    return flat_index;
  }

  Box4 box;
  Orders orders{};
  Box4 loop_box;
  Band band{};
  Prefetcher* prefetcher = nullptr;
};

constexpr Point4 point_at(const Box4& box, Index flat_index) {
  Point4 point{};
  for (std::size_t axis = max_axes; axis-- > 0; flat_index /= box.extent(axis)) {
    point[axis] = box.begin[axis] + flat_index % box.extent(axis);
  }
  return point;
}

/// One of a loop's arguments. Only an array has storage.
struct ArgumentUse {
  std::shared_ptr<ArrayStorage> array;
  bool writes = false;
  Prefetch prefetch{.rows = 0};
};

/// The most blocks that a loop with reductions launches on a GPU.
inline constexpr std::size_t max_reducing_blocks = 1024;

/// `frames` has an entry for each argument. A record holds the tallies of all reductions.
struct LoopHandlers {
  /// Takes a piece with one index on each of its first two axes.
  using OnCpu = void (*)(const void* body, const LoopChunk& chunk, const ArrayDescriptor* descriptors, std::byte* record);
  /// Returns how many of the `records` it uses.
  using OnGpu = std::size_t (*)(cuda::Context& context, const void* body, const LoopChunk& chunk, const ArrayDescriptor* descriptors,
                                std::byte* records);

  OnCpu vectorised;
  OnCpu point_by_point;
  OnGpu gpu;  ///< Null if the body was not compiled for one.
  std::size_t record_bytes;
  void (*merge)(std::byte* record, const std::byte* other);
};

struct LoopOptions {
  SplitPtr split;
  Box4 box;
  Orders orders{};
  Band band{};
  std::optional<unsigned> collapse;
  std::optional<DeviceKind> target;
  bool checked = false;
};

struct LoopProgram {
  LoopHandlers handlers;
  std::shared_ptr<const void> body;
  std::vector<ArgumentUse> uses;
};

/// With reductions it waits, and merges the records of all ranks into `record`.
void run(const LoopOptions& loop, const LoopProgram& program, std::byte* record);

/// So many lines are done side by side. Their programs see a point as its sheet, its batch, its place on the line, and
/// its lane counted as in the first batch. Their first argument is what the lines keep.
inline constexpr Index line_batch = 16;

struct LinesOptions {
  SplitPtr split;
  Box4 box;
  std::size_t axis;
  std::size_t value_bytes;
  Index values;
  Index returned;
  Index depth;
};

struct LineSet;
std::shared_ptr<LineSet> prepare_lines(const LinesOptions& options);
void run(LineSet& lines, const LoopProgram& forward, const LoopProgram& backward);

enum class VectorUnit : std::uint8_t { baseline, avx2, avx512 };
/// The machine's widest, or a narrower one that `YOKE_GRID_VECTORS` names.
VectorUnit vector_unit();

}  // namespace detail
}  // namespace yoke::grid
