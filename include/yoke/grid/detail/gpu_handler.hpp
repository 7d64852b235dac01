#pragma once

// A loop on a GPU. Each thread takes points; with dependences, it takes a line along one of the ordered axes.

#include "yoke/cuda_launch.hpp"
#include "yoke/grid/detail/arguments.hpp"

namespace yoke::grid::detail {

inline constexpr unsigned block_threads = 128;

/// A front is the points whose steps along the ordered axes have one sum. They depend only on earlier fronts.
struct Fronts {
  explicit Fronts(const Piece& points) : piece(points) {
    for (std::size_t axis = max_axes; axis-- > 0;) {
      lines[axis] = piece.box.extent(axis);
      if (!is_directed(piece.orders[axis])) continue;
      line_axis = axis;
      end += lines[axis] - 1;
      ++ordered_axes;
    }
    if (ordered_axes > 0) lines[line_axis] = 1;
  }

  /// Where a line meets a front, if it does.
  constexpr bool meets(Point4& point, Index front) const {
    for (std::size_t axis = 0; axis < max_axes; ++axis) front -= is_directed(piece.orders[axis]) ? point[axis] : 0;
    bool inside = true;
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      if (axis == line_axis) inside = front >= 0 && front < piece.box.extent(axis);
      point[axis] = piece.index(axis, axis == line_axis ? front : point[axis]);
    }
    return inside && piece.band.has(point);
  }

  Piece piece;
  Point4 lines{};
  std::size_t line_axis = max_axes;
  unsigned ordered_axes = 0;
  Index begin = 0;
  Index end = 1;
};

template <class Tallies, class Local>
__device__ void add_point(Tallies& tallies, const Local& local, Index place) {
  if constexpr (std::tuple_size_v<Tallies> != 0) {
#pragma unroll
    for (std::size_t element = 0; element < tallies.size(); ++element) tallies[element].add(local[element], place);
  }
}

template <class Tallies>
__device__ void merge_block(const Tallies& own, Tallies& total) {
  if constexpr (std::tuple_size_v<Tallies> != 0) {
    auto& shared = cuda::shared_memory<std::array<typename Tallies::value_type, block_threads>>();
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
                             [[maybe_unused]] Index place, [[maybe_unused]] Record<Slots...>& record,
                             typename Slots::Local... locals) {
  body(Indexing::template index<Axis>(at)..., Slots::given(locals)...);
  (add_point(record.template of<Slots>(), locals, place), ...);
}

template <class Indexing, class Body, class... Slots>
__global__ void __launch_bounds__(block_threads, 1)
    loop_kernel(Body body, Fronts fronts, [[maybe_unused]] std::array<Frame, sizeof...(Slots)> frames,
                [[maybe_unused]] Record<Slots...>* records) {
  Record<Slots...> record{};
  const Point4 lines = fronts.lines;
  for (Index sheet = blockIdx.z * blockDim.z + threadIdx.z; sheet < lines[0] * lines[1];
       sheet += Index{gridDim.z} * blockDim.z) {
    const Index slab = lines[0] > 1 ? sheet / lines[1] : 0;
    for (Index c = Index{blockIdx.y} * blockDim.y + threadIdx.y; c < lines[2]; c += Index{gridDim.y} * blockDim.y) {
      for (Index d = Index{blockIdx.x} * blockDim.x + threadIdx.x; d < lines[3]; d += Index{gridDim.x} * blockDim.x) {
        for (Index front = fronts.begin; front < fronts.end; ++front) {
          Point4 at{slab, sheet - slab * lines[1], c, d};
          if (!fronts.meets(at, front)) continue;
          visit_on_gpu<Indexing>(body, at, std::make_index_sequence<Indexing::axes>(), fronts.piece.place_of(at),
                                 record, Slots::local(frames[Slots::position], at)...);
        }
      }
    }
  }
  if constexpr (Record<Slots...>::has_tallies) {
    Record<Slots...>& total = records[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x];
    (merge_block(record.template of<Slots>(), total.template of<Slots>()), ...);
  }
}

inline cuda::Shape shape_for(const Point4& lines, bool reduces) {
  const auto across = static_cast<unsigned>(std::bit_ceil(std::min<std::size_t>(lines[3], block_threads)));
  constexpr unsigned most_deep = 64;
  const auto down = static_cast<unsigned>(std::clamp<std::size_t>(
      std::bit_ceil<std::size_t>(lines[2]), across == 1 ? block_threads / most_deep : 1, block_threads / across));
  const unsigned deep = block_threads / across / down;
  Index room = reduces ? max_reducing_blocks : Index{1} << 30;
  const auto blocks_for = [&](Index count, Index each) {
    const Index blocks = std::min({(count + each - 1) / each, room, Index{65535}});
    room /= blocks;
    return static_cast<unsigned>(blocks);
  };
  return {.blocks = {blocks_for(lines[3], across), blocks_for(lines[2], down), blocks_for(lines[0] * lines[1], deep)},
          .threads = {across, down, deep},
          .shared_bytes = reduces ? block_threads * sizeof(RealSum) : 0};
}

template <class Indexing, class Bodies, class... Slots>
std::size_t on_gpu(cuda::Context& context, const void* bodies, const Piece& piece, [[maybe_unused]] const Frame* frames,
                   std::byte* records) {
  using Body = decltype(Bodies::on_gpu);
  Fronts fronts(piece);
  const cuda::Shape shape = shape_for(fronts.lines, Record<Slots...>::has_tallies);
  const Index all = fronts.end;
  // Lines along the only ordered axis don't wait for each other.
  const Index each = fronts.ordered_axes > 1 || std::ranges::count(piece.orders, Order::uncut) > 0 ? 1 : all;
  for (; fronts.begin < all; fronts.begin += each) {
    fronts.end = fronts.begin + each;
    cuda::launch(context, shape, loop_kernel<Indexing, Body, Slots...>, static_cast<const Bodies*>(bodies)->on_gpu,
                 fronts, {frames[Slots::position]...}, reinterpret_cast<Record<Slots...>*>(records));
  }
  return std::size_t{shape.blocks.x} * shape.blocks.y * shape.blocks.z;
}

}  // namespace yoke::grid::detail
