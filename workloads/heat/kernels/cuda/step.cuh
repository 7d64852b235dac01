#pragma once

// The GPU's kernel for time steps. One launch runs several steps, each as a phase.
//
// A thread takes 16 bytes of a row, and marches along z. It keeps those cells of three planes in registers, and reads
// their neighbours within a plane from the cache. The arithmetic is the same as in `simd.cpp`, in the same order.

#include <cmath>

#include "kernels/backends.hpp"
#include "yoke/cuda_phases.hpp"

namespace yoke::heat::kernels {

inline constexpr unsigned step_threads = 256;
inline constexpr std::size_t vector_bytes = 16;
inline constexpr std::size_t max_launch_steps = 64;

/// The arguments of `step_kernel`. A tile is the work of one block: a rectangle of cells in `tile_planes` planes.
template <class Real>
struct GpuSteps {
  Scheme scheme;
  std::array<Real, 4> weights;
  Real time_step;
  std::array<SlabView<Real>, 2> buffers;  ///< The first step reads the first one.
  SlabView<const Real> conductivity;
  SlabView<const Real> source;

  unsigned tiles_along_x;
  unsigned tiles_along_y;
  unsigned tiles_along_z;
  unsigned tile_planes;
  cuda::PhaseCounters* counters;
  unsigned step_count;
  std::array<Planes, max_launch_steps> steps;
};

/// The cells of one thread, which are loaded and stored with one instruction.
template <class Real>
struct alignas(vector_bytes) Cells {
  static constexpr int count = vector_bytes / sizeof(Real);
  __device__ static Cells at(const Real* first) { return *reinterpret_cast<const Cells*>(first); }

  __device__ Real operator[](int index) const { return values[index]; }

  std::array<Real, count> values;
};

/// A thread's cells with their neighbours on the left and on the right, which have the indices -1 and `count`.
template <class Real>
struct WideCells {
  __device__ Real operator[](int index) const { return index < 0 ? left : index < cells.count ? cells[index] : right; }

  Real left;
  Cells<Real> cells;
  Real right;
};

/// The neighbourhood of a thread's cells in one array. Unless the stencil has diagonals, only `middle` is wide.
template <class Real>
struct Neighbourhood {
  Cells<Real> below;
  WideCells<Real> before, middle, after;
  Cells<Real> above;
};

template <class Real>
__device__ Real eleven_point(const std::array<Real, 4>& weights, const Neighbourhood<Real>& u, int i) {
  const auto [centre, edge, diagonal, vertical] = weights;
  const auto from_side = [&u, edge = edge, diagonal = diagonal](int side) {
    return std::fma(diagonal, u.before[side] + u.after[side], edge * u.middle[side]);
  };
  const Real in_column = std::fma(edge, u.before[i] + u.after[i], centre * u.middle[i]);
  return std::fma(vertical, u.below[i] + u.above[i], in_column) + (from_side(i - 1) + from_side(i + 1));
}

template <class Real>
__device__ Real weighted(const std::array<Real, 4>& weights, Real along_x, Real along_y, Real along_z) {
  return std::fma(weights[0], along_x, std::fma(weights[2], along_z, weights[1] * along_y));
}

template <class Real>
__device__ Real seven_point(const std::array<Real, 4>& weights, const Neighbourhood<Real>& u, int i) {
  const Real twice = u.middle[i] + u.middle[i];
  return u.middle[i] + weighted(weights, u.middle[i - 1] + u.middle[i + 1] - twice, u.before[i] + u.after[i] - twice,
                                u.below[i] + u.above[i] - twice);
}

template <class Real>
__device__ Real conducting(const std::array<Real, 4>& weights, const Neighbourhood<Real>& u,
                           const Neighbourhood<Real>& k, int i) {
  const Real own = k.middle[i];
  const Real guarded = own + Real{tiny<Real>};
  const auto inflow = [&](Real u_low, Real k_low, Real u_high, Real k_high) {
    return std::fma(k_high / (guarded + k_high), u_high - u.middle[i],
                    k_low / (guarded + k_low) * (u_low - u.middle[i]));
  };
  const Real along_x = inflow(u.middle[i - 1], k.middle[i - 1], u.middle[i + 1], k.middle[i + 1]);
  const Real along_y = inflow(u.before[i], k.before[i], u.after[i], k.after[i]);
  const Real along_z = inflow(u.below[i], k.below[i], u.above[i], k.above[i]);
  return std::fma(own + own, weighted(weights, along_x, along_y, along_z), u.middle[i]);
}

template <class Real, StencilVariant Stencil>
__device__ Cells<Real> apply_stencil(const std::array<Real, 4>& weights, const Neighbourhood<Real>& u,
                                     const Neighbourhood<Real>& k) {
  Cells<Real> values;
#pragma unroll
  for (int i = 0; i < Cells<Real>::count; ++i) {
    if constexpr (Stencil == StencilVariant::eleven) values.values[i] = eleven_point(weights, u, i);
    if constexpr (Stencil == StencilVariant::seven) values.values[i] = seven_point(weights, u, i);
    if constexpr (Stencil == StencilVariant::conducting) values.values[i] = conducting(weights, u, k, i);
  }
  return values;
}

/// Where a thread's cells lie in a plane: in row `y`, from `x` on. They may include faces and the row's padding.
template <class Real>
struct Place {
  static constexpr int width = Cells<Real>::count;

  __device__ Place(const Scheme& scheme, int first, std::int64_t row)
      : x(first), y(row), last(static_cast<int>(scheme.shape.nx - 2) - first) {}

  template <class T>
  __device__ T* in(const SlabView<T>& array, const PlaneShape& shape, std::int64_t row, std::int64_t z) const {
    return array.data + (z - array.first_plane) * array.plane_elements + row * shape.pitch + x;
  }
  __device__ bool is_interior(int i) const { return (i > 0 || x > 0) && i <= last; }

  int x;
  std::int64_t y;
  int last;  ///< The index that the row's last interior cell would have among the thread's.
};

/// Reads the neighbourhoods of a thread's cells in one array, plane after plane.
template <class Real, bool HasDiagonals>
class Reader : public Neighbourhood<Real> {
 public:
  /// The first call of `move_up` centres the neighbourhood on plane `z`.
  template <class T>
  __device__ void start(const Scheme& scheme, const Place<Real>& place, const SlabView<T>& array, std::int64_t z) {
    before_ = place.in(array, scheme.shape, scheme.row_before(place.y), z);
    own_ = place.in(array, scheme.shape, place.y, z);
    after_ = place.in(array, scheme.shape, scheme.row_after(place.y), z);
    this->middle.cells = Cells<Real>::at(place.in(array, scheme.shape, place.y, scheme.plane_before(z)));
    this->above = Cells<Real>::at(own_);
  }

  /// A plane next to an insulated face is its own neighbour, so it has none above.
  __device__ void move_up(const Place<Real>& place, std::int64_t stride, bool has_plane_above) {
    this->below = this->middle.cells;
    this->middle.cells = this->above;
    this->before.cells = Cells<Real>::at(before_);
    this->after.cells = Cells<Real>::at(after_);
    widen(place, own_, this->middle);
    if constexpr (HasDiagonals) {
      widen(place, before_, this->before);
      widen(place, after_, this->after);
    }
    before_ += stride;
    own_ += stride;
    after_ += stride;
    if (has_plane_above) this->above = Cells<Real>::at(own_);
  }

 private:
  __device__ static void widen(const Place<Real>& place, const Real* first, WideCells<Real>& row) {
    if (place.x > 0) row.left = first[-1];
    if (place.last >= place.width - 1) row.right = first[place.width];
  }

  const Real* before_ = nullptr;
  const Real* own_ = nullptr;
  const Real* after_ = nullptr;
};

/// Stores a thread's interior cells, and the faces of the row that copy one of them. Other threads may set the faces
/// among its cells, so it leaves those alone.
template <class Real>
__device__ void store_with_faces(const Scheme& scheme, const Place<Real>& place, const Cells<Real>& values, Real* own) {
  const int first = 1 - place.x;
#pragma unroll
  for (int i = 0; i < place.width; ++i) {
    if (!place.is_interior(i)) continue;
    own[i] = values[i];
    if (scheme.x_low != Boundary::fixed && i == (scheme.x_low == Boundary::insulated ? first : place.last))
      own[first - 1] = values[i];
    if (scheme.x_high != Boundary::fixed && i == (scheme.x_high == Boundary::insulated ? place.last : first))
      own[place.last + 1] = values[i];
  }
}

template <class Real, StencilVariant Stencil>
__device__ void step_column(const GpuSteps<Real>& args, unsigned step, const Place<Real>& place, const Planes& planes) {
  const Scheme& scheme = args.scheme;
  const std::int64_t stride = args.buffers[0].plane_elements;
  Reader<Real, Stencil == StencilVariant::eleven> u{};
  Reader<Real, false> k{};
  u.start(scheme, place, args.buffers[step % 2], planes.begin);
  if constexpr (Stencil == StencilVariant::conducting) k.start(scheme, place, args.conductivity, planes.begin);
  Real* next = place.in(args.buffers[1 - step % 2], scheme.shape, place.y, planes.begin);
  const Real* source = args.source.data ? place.in(args.source, scheme.shape, place.y, planes.begin) : nullptr;
  const int left_at_face = scheme.plane_after(planes.end - 1) < planes.end ? 1 : 0;
  const bool sets_faces = (scheme.x_low != Boundary::fixed && place.x == 0) ||
                          (scheme.x_high != Boundary::fixed && place.last < place.width);

#pragma unroll 2
  for (auto left = static_cast<int>(planes.count()); left > 0; --left, next += stride) {
    u.move_up(place, stride, left != left_at_face);
    if constexpr (Stencil == StencilVariant::conducting) k.move_up(place, stride, left != left_at_face);
    Cells<Real> values = apply_stencil<Real, Stencil>(args.weights, u, k);
    if (args.source.data) {
      const Cells<Real> heating = Cells<Real>::at(source);
#pragma unroll
      for (int i = 0; i < place.width; ++i) values.values[i] = std::fma(args.time_step, heating[i], values[i]);
      source += stride;
    }
    if (sets_faces) {
      store_with_faces(scheme, place, values, next);
      continue;
    }
    // A fixed face is the same in both buffers, so it can be stored with its neighbours.
#pragma unroll
    for (int i = 0; i < place.width; ++i) values.values[i] = place.is_interior(i) ? values[i] : u.middle[i];
    *reinterpret_cast<Cells<Real>*>(next) = values;
  }
}

/// The most blocks that a multiprocessor can hold without spilling registers. Blackwell needs more of them for doubles.
template <class Real, StencilVariant Stencil>
__device__ constexpr int resident_step_blocks() {
  if (Stencil == StencilVariant::conducting) return 1;
  return sizeof(Real) == sizeof(double) && cuda::compute_capability() >= 100 ? 2 : 3;
}

template <class Real, StencilVariant Stencil>
__global__ void __launch_bounds__(step_threads, resident_step_blocks<Real, Stencil>())
    step_kernel(const __grid_constant__ GpuSteps<Real> args) {
  const PlaneShape& shape = args.scheme.shape;
  const unsigned tiles_in_plane = args.tiles_along_x * args.tiles_along_y;
  cuda::PhaseQueue queue(args.counters, args.step_count, tiles_in_plane * args.tiles_along_z,
                         cuda::shared_memory<unsigned>());
  while (queue.next()) {
    const Planes& all = args.steps[queue.phase()];
    const unsigned in_plane = queue.tile() % tiles_in_plane;
    const std::int64_t x =
        (std::int64_t{in_plane % args.tiles_along_x} * blockDim.x + threadIdx.x) * Cells<Real>::count;
    const std::int64_t y = 1 + std::int64_t{in_plane / args.tiles_along_x} * blockDim.y + threadIdx.y;
    const std::int64_t z = all.begin + std::int64_t{queue.tile() / tiles_in_plane} * args.tile_planes;
    if (x < shape.nx - 1 && y < shape.ny - 1 && z < all.end) {
      step_column<Real, Stencil>(args, queue.phase(), {args.scheme, static_cast<int>(x), y},
                                 {z, min(z + args.tile_planes, all.end)});
    }
  }
}

}  // namespace yoke::heat::kernels
