#pragma once

// The untyped form of a loop. The caller's compiler instantiates the handlers, which are the functions that run a body
// over a set of points. The library receives pointers to them and decides where they run.

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "yoke/export.h"
#include "yoke/grid/detail/storage.hpp"
#include "yoke/grid/view.hpp"

namespace yoke::grid {

/// The order in which a loop must visit the points along one axis; see `Loop::across`.
enum class Order : std::uint8_t {
  any,   ///< The points are independent along this axis.
  up,    ///< By increasing index.
  down,  ///< By decreasing index.
  /// In any order, but the axis is never split between devices or CPU threads. A point may therefore read anywhere
  /// along this axis, within the rows that the other axes allow it to read.
  uncut,
};

namespace detail {

using Orders = std::array<Order, max_axes>;

constexpr bool is_directed(Order order) { return order == Order::up || order == Order::down; }

/// A diagonal band: the points whose last index minus their second-to-last index is in [begin, end).
struct Band {
  static constexpr Index unbounded = Index{1} << 60;
  constexpr bool has(const Point4& point) const { return point[3] - point[2] >= begin && point[3] - point[2] < end; }

  Index begin = -unbounded;
  Index end = unbounded;
};

/// The interface through which a vectorised handler lets the library prefetch while it computes.
class Prefetcher {
 public:
  /// The handler calls this before it computes the next `points` (at most `max_points`) of a row of `row_points`.
  virtual void fetch(Index points, Index row_points) = 0;

  Index max_points = 32;

 protected:
  ~Prefetcher() = default;
};

/// The points of a loop that one task, thread or call of a handler runs: those in both `box` and `band`.
struct LoopChunk {
  /// Returns the index that the chunk visits at its `step`th step along an axis.
  constexpr Index index(std::size_t axis, Index step) const {
    return orders[axis] == Order::down ? box.end[axis] - 1 - step : box.begin[axis] + step;
  }

  /// Returns the row-major position of a point in the whole loop.
  constexpr Index flat_index_of(const Point4& point) const {
    Index flat_index = 0;
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      flat_index = flat_index * loop_box.extent(axis) + (point[axis] - loop_box.begin[axis]);
    }
    return flat_index;
  }

  /// Returns whether the lines along an ordered axis depend on each other, as they do beside a second ordered axis or
  /// an uncut one.
  constexpr bool has_coupled_lines() const {
    int ordered = 0;
    int uncut = 0;
    for (const Order order : orders) {
      ordered += is_directed(order) ? 1 : 0;
      uncut += order == Order::uncut ? 1 : 0;
    }
    return ordered > 0 && ordered + uncut > 1;
  }

  Box4 box;
  Orders orders{};
  Box4 loop_box;
  Band band{};
  Prefetcher* prefetcher = nullptr;
};

/// Returns the point at a row-major position in a box.
constexpr Point4 point_at(const Box4& box, Index flat_index) {
  Point4 point{};
  for (std::size_t axis = max_axes; axis-- > 0; flat_index /= box.extent(axis)) {
    point[axis] = box.begin[axis] + flat_index % box.extent(axis);
  }
  return point;
}

/// For each axis of a loop, where its index i lies in an array: at the `stride` indices from `stride * i + offset` on.
using Placement = std::array<Follow, max_axes>;

/// The untyped form of a loop's argument. `array` is null unless the argument is an array.
struct ArgumentUse {
  std::shared_ptr<ArrayStorage> array;
  bool writes = false;
  Prefetch prefetch{.rows = 0};
  /// In an analysed loop, this is set for the arrays whose shadows carry dependences.
  std::optional<Placement> placement;
  /// Memory of the host that the body reads. A GPU's descriptor points to a copy of it.
  std::span<const std::byte> host_bytes;
  bool is_pointwise = false;
};

/// The maximum number of GPU blocks that a loop with reductions launches. Each block has its own record.
inline constexpr std::size_t max_reducing_blocks = 1024;
/// The scratch memory that a GPU needs for a chunk whose lines are coupled.
inline constexpr std::size_t phase_counter_bytes = 8;

/// Pointers to the functions that were instantiated for one body. They take a descriptor for each argument, and add to
/// a record, which is the bytes of a `ReductionRecord`.
struct LoopHandlers {
  /// Runs a chunk, which must have a single index on each of its first two axes.
  using OnCpu = void (*)(const void* body, const LoopChunk& chunk, const ArrayDescriptor* descriptors,
                         std::byte* record);
  /// Launches a chunk, and returns how many of the `records` it uses.
  using OnGpu = std::size_t (*)(cuda::Context& context, const void* body, const LoopChunk& chunk,
                                const ArrayDescriptor* descriptors, std::byte* records);

  OnCpu vectorised;
  OnCpu point_by_point;
  OnGpu gpu;                 ///< Null if the body was not compiled for a GPU.
  std::size_t record_bytes;  ///< 0 if the loop has no reductions.
  void (*merge)(const void* body, std::byte* record, const std::byte* other);
  bool takes_any_box = false;  ///< If set, a chunk for cores may have several planes.
};

/// The settings of a `Loop`.
struct LoopOptions {
  SplitPtr split;
  Box4 box;
  Orders orders{};
  Band band{};
  std::optional<unsigned> collapse;
  std::optional<DeviceKind> target;
  bool checked = false;
  /// Set by a compiler that has established that each part holds what its points use. The library then checks
  /// nothing, and waits for the loop, whose body may use the host's memory.
  bool is_analysed = false;
};

/// A loop's body, with its handlers and arguments.
struct LoopProgram {
  LoopHandlers handlers;
  std::shared_ptr<const void> body;
  std::vector<ArgumentUse> uses;
  const void* identity = nullptr;  ///< Tells apart loops that have the same handlers.
};

/// Starts a loop on this rank's devices. If it has reductions, this waits and merges all ranks' results into `record`.
YOKE_API void run(const LoopOptions& loop, const LoopProgram& program, std::byte* record);

/// One step of a `LoopChain`: the renewal of an array's shadows, or else a loop.
struct ChainStep {
  LoopOptions loop;
  LoopProgram program;
  std::shared_ptr<ArrayStorage> renewed;
  /// Stores the loop's reductions in the caller's variables, given their record.
  std::function<void(const std::byte* record)> finish;
};

YOKE_API void run(std::span<const ChainStep> steps, std::size_t slab_bytes);

/// The number of lines that `Lines` sweeps side by side, one in each vector lane.
///
/// The handlers of `Lines` see a point as (plane, batch, index along the line, lane). The lane is the index that the
/// line would have if it were in the first batch. Their first argument is the storage of the kept values.
inline constexpr Index line_batch = 16;

/// The settings of a `Lines`, whose constructor explains them.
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
YOKE_API std::shared_ptr<LineSet> prepare_lines(const LinesOptions& options);
YOKE_API void run(LineSet& lines, const LoopProgram& forward, const LoopProgram& backward);

enum class VectorUnit : std::uint8_t { baseline, avx2, avx512 };
/// Returns the CPU's widest instruction set, or a narrower one if `YOKE_GRID_VECTORS` names it.
YOKE_API VectorUnit vector_unit();

}  // namespace detail
}  // namespace yoke::grid
