#pragma once

// The kernel that runs a loop's body on a GPU, and its launcher. Without dependences, threads take single points. With
// dependences, each thread takes a line along the first ordered axis.

#include "yoke/cuda_phases.hpp"
#include "yoke/grid/detail/arguments.hpp"

namespace yoke::grid::detail {

inline constexpr unsigned block_threads = 128;
static_assert(sizeof(cuda::PhaseCounters) == phase_counter_bytes);

/// Divides a chunk of a loop into wavefronts. Front f holds the points whose step numbers along the ordered axes add up
/// to f, so they depend only on earlier fronts. A loop without dependences has a single front.
struct Wavefronts {
  explicit Wavefronts(const LoopChunk& points) : chunk(points) {
    for (std::size_t axis = max_axes; axis-- > 0;) {
      lines[axis] = chunk.box.extent(axis);
      if (!is_directed(chunk.orders[axis])) continue;
      line_axis = axis;
      end += lines[axis] - 1;
    }
    if (line_axis < max_axes) lines[line_axis] = 1;
  }

  /// Finds the point at which a line crosses a front. On entry `point` holds the line's step numbers, and on return the
  /// indices of the crossing. Returns false if that lies outside the chunk.
  constexpr bool intersects(Point4& point, Index front) const {
    for (std::size_t axis = 0; axis < max_axes; ++axis) front -= is_directed(chunk.orders[axis]) ? point[axis] : 0;
    bool inside = true;
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      if (axis == line_axis) inside = front >= 0 && front < chunk.box.extent(axis);
      point[axis] = chunk.index(axis, axis == line_axis ? front : point[axis]);
    }
    return inside && chunk.band.has(point);
  }

  LoopChunk chunk;
  Point4 lines{};                    ///< The number of lines along each axis.
  std::size_t line_axis = max_axes;  ///< The axis that the lines follow, or `max_axes` if no axis is ordered.
  // One launch runs the fronts in [begin, end).
  Index begin = 0;
  Index end = 1;
  /// If this is set, each front waits for the one before it, through a `PhaseQueue`.
  cuda::PhaseCounters* counters = nullptr;
  std::size_t shared_word = 0;  ///< The index of that queue's word in shared memory.
};

template <class Accumulators, class Local>
__device__ void add_point(Accumulators& accumulators, const Local& local, Index flat_index) {
  if constexpr (std::tuple_size_v<Accumulators> != 0) {
#pragma unroll
    for (std::size_t element = 0; element < accumulators.size(); ++element)
      accumulators[element].add(local[element], flat_index);
  }
}

/// Merges the accumulators of a block's threads into `total`, by a tree reduction in shared memory.
template <class Accumulators>
__device__ void merge_block(const Accumulators& own, Accumulators& total) {
  if constexpr (std::tuple_size_v<Accumulators> != 0) {
    auto& shared = cuda::shared_memory<std::array<typename Accumulators::value_type, block_threads>>();
    const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
#pragma unroll
    for (std::size_t element = 0; element < own.size(); ++element) {
      shared[thread] = own[element];
      for (unsigned half = block_threads / 2; half > 0; half /= 2) {
        __syncthreads();
        if (thread < half) shared[thread].merge(shared[thread + half]);
      }
      if (thread == 0) total[element].merge(shared[0]);
      __syncthreads();
    }
  }
}

template <class Indexing, class Body, std::size_t... Axis, class... Slots>
__device__ void visit_on_gpu(const Body& body, const Point4& at, std::index_sequence<Axis...> /*axes*/,
                             [[maybe_unused]] Index flat_index, [[maybe_unused]] ReductionRecord<Slots...>& record,
                             typename Slots::Local... locals) {
  body(Indexing::template index<Axis>(at)..., Slots::body_argument(locals)...);
  (add_point(record.template of<Slots>(), locals, flat_index), ...);
}

/// Calls `visit` for each point of the fronts in [begin, end) that falls to the calling thread, in the role of `block`.
template <class Visit>
__device__ void for_points_of_block(const Wavefronts& fronts, uint3 block, Index begin, Index end, const Visit& visit) {
  const Point4 lines = fronts.lines;
  for (Index plane = block.z * blockDim.z + threadIdx.z; plane < lines[0] * lines[1];
       plane += Index{gridDim.z} * blockDim.z) {
    const Index outer = lines[0] > 1 ? plane / lines[1] : 0;
    for (Index c = Index{block.y} * blockDim.y + threadIdx.y; c < lines[2]; c += Index{gridDim.y} * blockDim.y) {
      for (Index d = Index{block.x} * blockDim.x + threadIdx.x; d < lines[3]; d += Index{gridDim.x} * blockDim.x) {
        for (Index front = begin; front < end; ++front) {
          Point4 at{outer, plane - outer * lines[1], c, d};
          if (fronts.intersects(at, front)) visit(at);
        }
      }
    }
  }
}

/// Calls `visit` for each point of this launch that falls to the calling thread. All threads must call it.
template <class Visit>
__device__ void for_own_points(const Wavefronts& fronts, const Visit& visit) {
  cuda::PhaseQueue queue(fronts.counters, static_cast<unsigned>(fronts.end - fronts.begin),
                         gridDim.x * gridDim.y * gridDim.z, (&cuda::shared_memory<unsigned>())[fronts.shared_word]);
  uint3 block = blockIdx;
  Index begin = fronts.begin;
  Index end = fronts.end;
  // Both kinds of launch share this loop, so that the body is compiled only once.
  do {
    if (fronts.counters) {
      if (!queue.next()) return;
      block = {queue.tile() % gridDim.x, queue.tile() / gridDim.x % gridDim.y, queue.tile() / gridDim.x / gridDim.y};
      begin = fronts.begin + queue.phase();
      end = begin + 1;
    }
    for_points_of_block(fronts, block, begin, end, visit);
  } while (fronts.counters);
}

template <class Indexing, class Body, class... Slots>
__global__ void __launch_bounds__(block_threads, 1)
    loop_kernel(Body body, Wavefronts fronts,
                [[maybe_unused]] std::array<ArrayDescriptor, sizeof...(Slots)> descriptors,
                [[maybe_unused]] ReductionRecord<Slots...>* records) {
  ReductionRecord<Slots...> record{};
  for_own_points(fronts, [&](const Point4& at) {
    visit_on_gpu<Indexing>(body, at, std::make_index_sequence<Indexing::axes>(), fronts.chunk.flat_index_of(at), record,
                           Slots::local(descriptors[Slots::position], at)...);
  });
  if constexpr (ReductionRecord<Slots...>::has_accumulators) {
    ReductionRecord<Slots...>& total = records[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x];
    (merge_block(record.template of<Slots>(), total.template of<Slots>()), ...);
  }
}

/// Chooses the sizes of the blocks and of the launch grid. Consecutive threads take consecutive points of a row.
inline cuda::Shape shape_for(const Point4& lines, bool reduces) {
  const auto threads_x = static_cast<unsigned>(std::bit_ceil(std::min<std::size_t>(lines[3], block_threads)));
  constexpr unsigned max_threads_z = 64;
  const auto threads_y = static_cast<unsigned>(
      std::clamp<std::size_t>(std::bit_ceil<std::size_t>(lines[2]), threads_x == 1 ? block_threads / max_threads_z : 1,
                              block_threads / threads_x));
  const unsigned threads_z = block_threads / threads_x / threads_y;
  Index blocks_left = reduces ? max_reducing_blocks : Index{1} << 30;
  const auto blocks_for = [&](Index count, Index each) {
    const Index blocks = std::min({(count + each - 1) / each, blocks_left, Index{65535}});
    blocks_left /= blocks;
    return static_cast<unsigned>(blocks);
  };
  return {.blocks = {blocks_for(lines[3], threads_x), blocks_for(lines[2], threads_y),
                     blocks_for(lines[0] * lines[1], threads_z)},
          .threads = {threads_x, threads_y, threads_z},
          .shared_bytes = reduces ? block_threads * sizeof(RealSum) : 0};
}

/// Calls `launch(shape, fronts)` with each range of fronts that one launch can run, in their order.
template <class Launch>
void for_each_launch(cuda::Context& context, cuda::Shape shape, Wavefronts fronts, const Launch& launch) {
  constexpr std::size_t max_shared_bytes = 48 << 10;
  // A front of more blocks runs for much longer than its launch takes.
  constexpr Index max_queued_blocks = 2048;
  constexpr Index max_queued_fronts = 4096;
  const bool is_queued = fronts.chunk.has_coupled_lines() && shape.shared_bytes < max_shared_bytes &&
                         Index{shape.blocks.x} * shape.blocks.y * shape.blocks.z <= max_queued_blocks;
  if (shape.shared_bytes < max_shared_bytes) {
    fronts.shared_word = (shape.shared_bytes + sizeof(unsigned) - 1) / sizeof(unsigned);
    shape.shared_bytes = (fronts.shared_word + 1) * sizeof(unsigned);
  }
  if (is_queued) fronts.counters = reinterpret_cast<cuda::PhaseCounters*>(context.scratch().data());

  const Index front_count = fronts.end;
  const Index fronts_per_launch = is_queued ? max_queued_fronts : fronts.chunk.has_coupled_lines() ? 1 : front_count;
  for (; fronts.begin < front_count; fronts.begin += fronts_per_launch) {
    fronts.end = std::min(fronts.begin + fronts_per_launch, front_count);
    if (is_queued) context.zero(fronts.counters, 1);
    launch(shape, fronts);
  }
}

/// The GPU handler of one body; see `LoopHandlers::OnGpu`.
template <class Indexing, class Bodies, class... Slots>
std::size_t on_gpu(cuda::Context& context, const void* bodies, const LoopChunk& chunk,
                   [[maybe_unused]] const ArrayDescriptor* descriptors, std::byte* records) {
  using Body = decltype(Bodies::on_gpu);
  const Wavefronts all(chunk);
  const cuda::Shape shape = shape_for(all.lines, ReductionRecord<Slots...>::has_accumulators);
  for_each_launch(context, shape, all, [&](const cuda::Shape& own_shape, const Wavefronts& fronts) {
    cuda::launch(context, own_shape, loop_kernel<Indexing, Body, Slots...>, static_cast<const Bodies*>(bodies)->on_gpu,
                 fronts, {descriptors[Slots::position]...}, reinterpret_cast<ReductionRecord<Slots...>*>(records));
  });
  return std::size_t{shape.blocks.x} * shape.blocks.y * shape.blocks.z;
}

}  // namespace yoke::grid::detail
