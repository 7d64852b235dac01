// The SIMD back end: the stencils on a strip of rows, compiled once for each instruction set.
//
// Every cell goes through the same operations, whichever lane it falls in, so the result does not depend on how the
// grid is split. The GPU's kernel uses the same operations too.

#include "kernels/tiling.hpp"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd.cpp"
#include <hwy/foreach_target.h>
// The other Highway headers must come after foreach_target.h.
#include <hwy/highway.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::heat::kernels::HWY_NAMESPACE {
namespace {

/// Points at one row of `Depth` consecutive planes, and at the neighbouring rows in y and z.
template <class Real, int Depth>
struct Rows {
  Rows() = default;
  template <class Element>
  HWY_INLINE Rows(const Scheme& scheme, const SlabView<Element>& slab, std::int64_t y, std::int64_t z)
      : own(slab.plane(z) + y * scheme.shape.pitch),
        before(slab.plane(z) + scheme.row_before(y) * scheme.shape.pitch),
        after(slab.plane(z) + scheme.row_after(y) * scheme.shape.pitch),
        below(slab.plane(scheme.plane_before(z)) + y * scheme.shape.pitch),
        above(slab.plane(scheme.plane_after(z + Depth - 1)) + y * scheme.shape.pitch) {}

  HWY_INLINE void next_row(const Scheme& scheme, std::int64_t y) {
    const std::int64_t pitch = scheme.shape.pitch;
    before = own;
    own += pitch;
    after = own + (scheme.row_after(y) - y) * pitch;
    below += pitch;
    above += pitch;
  }

  const Real* own = nullptr;
  const Real* before = nullptr;
  const Real* after = nullptr;
  const Real* below = nullptr;
  const Real* above = nullptr;
};

/// Computes one time step for a strip of rows in `Depth` planes. Planes that are computed together share their loads.
///
/// Each vector of cells takes two phases: `begin` adds the neighbours in y and z, and `finish` adds those in x. The
/// latter come from shifting the adjacent vectors, so every load is aligned.
template <class Tag, StencilVariant Stencil, int Depth>
class StripKernel {
 public:
  using Real = hn::TFromD<Tag>;
  using Vector = hn::Vec<Tag>;

  HWY_INLINE StripKernel(const AdvanceArgs<Real>& args, const Strip& strip, std::int64_t z)
      : scheme_(args.scheme),
        plane_elements_(scheme_.shape.plane_elements()),
        weights_{broadcast(scheme_.weights[0]), broadcast(scheme_.weights[1]), broadcast(scheme_.weights[2]),
                 broadcast(scheme_.weights[3])},
        time_step_(broadcast(scheme_.time_step)),
        u_(scheme_, args.buffers[strip.step % 2], strip.first_row, z),
        out_(args.buffers[1 - strip.step % 2].plane(z) + strip.first_row * scheme_.shape.pitch),
        source_(args.source.data ? args.source.plane(z) + strip.first_row * scheme_.shape.pitch : nullptr) {
    if (Stencil == StencilVariant::conducting) k_ = {scheme_, args.conductivity, strip.first_row, z};
  }

  HWY_INLINE void run(const Strip& strip, Prefetcher& prefetcher) {
    const std::int64_t last = (scheme_.shape.nx - 1) / lanes * lanes;
    const auto inner_lanes = hn::FirstN(tag, scheme_.shape.nx - 1 - last);
    for (std::int64_t y = strip.first_row;;) {
      prefetcher.fetch_some(Depth);
      run_row(last, inner_lanes);
      for (int plane = 0; plane < Depth; ++plane) scheme_.set_x_faces(out_ + plane * plane_elements_);
      if (++y == strip.end_row) return;
      u_.next_row(scheme_, y);
      if (Stencil == StencilVariant::conducting) k_.next_row(scheme_, y);
      out_ += scheme_.shape.pitch;
      if (source_) source_ += scheme_.shape.pitch;
    }
  }

 private:
  static constexpr Tag tag{};
  static constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(tag));

  /// The state of a vector of cells between `begin` and `finish`.
  struct Partial {
    Vector middle;
    Vector partial_sum;
    /// What the neighbours in x need from these cells: a weighted sum along y for the 11-point stencil, the temperature
    /// for the 7-point one, or the conductivity if there is one.
    Vector for_neighbours;
  };
  /// The states of the lower and the upper plane, which are the same plane if `Depth` is 1.
  struct PlanePair {
    Partial lower;
    Partial upper;
  };
  /// A cell's own value, and its neighbours in y and z.
  struct Neighbours {
    Vector middle;
    Vector before;
    Vector after;
    Vector below;
    Vector above;
  };

  static HWY_INLINE Vector broadcast(double value) { return hn::Set(tag, static_cast<Real>(value)); }
  static HWY_INLINE Vector load(const Real* from) { return hn::LoadU(tag, from); }

  /// Computes one row. Its face cells and its padding keep their values.
  HWY_INLINE void run_row(std::int64_t last, hn::Mask<Tag> inner_lanes) const {
    PlanePair before = begin_both(0);
    PlanePair own = begin_both(lanes);
    finish_both<true>(0, before, before, own, hn::Not(hn::FirstN(tag, 1)));
    for (std::int64_t x = lanes; x < last; x += lanes) {
      const PlanePair after = begin_both(x + lanes);
      finish_both<false>(x, before, own, after, inner_lanes);
      before = own;
      own = after;
    }
    finish_both<true>(last, before, own, own, inner_lanes);
  }

  HWY_INLINE PlanePair begin_both(std::int64_t x) const { return {begin<0>(x), begin<Depth - 1>(x)}; }

  template <bool AtFace>
  HWY_INLINE void finish_both(std::int64_t x, const PlanePair& before, const PlanePair& own, const PlanePair& after,
                              hn::Mask<Tag> inner) const {
    store<AtFace>(x, finish(before.lower, own.lower, after.lower), inner);
    if (Depth == 2) store<AtFace>(plane_elements_ + x, finish(before.upper, own.upper, after.upper), inner);
  }

  template <bool AtFace>
  HWY_INLINE void store(std::int64_t index, Vector next, hn::Mask<Tag> inner) const {
    if (source_) next = hn::MulAdd(time_step_, load(source_ + index), next);
    hn::StoreU(AtFace ? hn::IfThenElse(inner, next, load(u_.own + index)) : next, tag, out_ + index);
  }

  template <int Plane>
  HWY_INLINE Neighbours load_neighbours(const Rows<Real, Depth>& rows, std::int64_t x) const {
    const std::int64_t index = Plane * plane_elements_ + x;
    return {load(rows.own + index), load(rows.before + index), load(rows.after + index),
            load(Plane == 0 ? rows.below + x : rows.own + x),
            load(Plane == Depth - 1 ? rows.above + x : rows.own + (plane_elements_ + x))};
  }

  template <int Plane>
  HWY_INLINE Partial begin(std::int64_t x) const {
    const Neighbours u = load_neighbours<Plane>(u_, x);
    if constexpr (Stencil == StencilVariant::conducting) {
      const Neighbours k = load_neighbours<Plane>(k_, x);
      const Vector along_y = inflow(u.middle, k.middle, u.before, k.before, u.after, k.after);
      const Vector along_z = inflow(u.middle, k.middle, u.below, k.below, u.above, k.above);
      return {u.middle, hn::MulAdd(weights_[2], along_z, hn::Mul(weights_[1], along_y)), k.middle};
    }
    const Vector along_y = hn::Add(u.before, u.after);
    const Vector along_z = hn::Add(u.below, u.above);
    if constexpr (Stencil == StencilVariant::seven) {
      // The weights multiply differences, so that their rounding errors neither create nor destroy heat.
      const Vector twice = hn::Add(u.middle, u.middle);
      return {u.middle, hn::MulAdd(weights_[2], hn::Sub(along_z, twice), hn::Mul(weights_[1], hn::Sub(along_y, twice))),
              u.middle};
    }
    const auto [centre, edge, diagonal, vertical] = weights_;
    return {u.middle, hn::MulAdd(vertical, along_z, hn::MulAdd(edge, along_y, hn::Mul(centre, u.middle))),
            hn::MulAdd(diagonal, along_y, hn::Mul(edge, u.middle))};
  }

  HWY_INLINE Vector finish(const Partial& before, const Partial& own, const Partial& after) const {
    const Vector left = left_neighbours(tag, before.for_neighbours, own.for_neighbours);
    const Vector right = right_neighbours(tag, own.for_neighbours, after.for_neighbours);
    if constexpr (Stencil == StencilVariant::seven) {
      const Vector along_x = hn::Sub(hn::Add(left, right), hn::Add(own.middle, own.middle));
      return hn::Add(own.middle, hn::MulAdd(weights_[0], along_x, own.partial_sum));
    }
    if constexpr (Stencil == StencilVariant::conducting) {
      const Vector k = own.for_neighbours;
      const Vector along_x = inflow(own.middle, k, left_neighbours(tag, before.middle, own.middle), left,
                                    right_neighbours(tag, own.middle, after.middle), right);
      return hn::MulAdd(hn::Add(k, k), hn::MulAdd(weights_[0], along_x, own.partial_sum), own.middle);
    }
    return hn::Add(own.partial_sum, hn::Add(left, right));
  }

  /// Returns the heat flow from both neighbours along one axis, without the factor 2 * `k` of the harmonic means.
  static HWY_INLINE Vector inflow(Vector middle, Vector k, Vector u_low, Vector k_low, Vector u_high, Vector k_high) {
    const Vector guarded = hn::Add(k, hn::Set(tag, tiny<Real>));
    const Vector low = hn::Div(k_low, hn::Add(guarded, k_low));
    const Vector high = hn::Div(k_high, hn::Add(guarded, k_high));
    return hn::MulAdd(high, hn::Sub(u_high, middle), hn::Mul(low, hn::Sub(u_low, middle)));
  }

  const Scheme& scheme_;
  std::int64_t plane_elements_;
  std::array<Vector, 4> weights_;
  Vector time_step_;
  Rows<Real, Depth> u_;
  Rows<Real, Depth> k_;
  Real* out_;
  const Real* source_;
};

template <class Real, StencilVariant Stencil>
void compute_strip(const AdvanceArgs<Real>& args, const Strip& strip, Prefetcher& prefetcher) {
  using Wide = hn::ScalableTag<Real>;
  constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(Wide()));
  const bool fits_vectors = args.scheme.shape.nx > lanes && args.scheme.shape.pitch % lanes == 0;
  // Computing two planes at once gains nothing where divisions dominate. The 7-point stencil needs AVX-512's 32
  // registers for it.
  constexpr std::size_t min_vector_bytes = Stencil == StencilVariant::eleven ? 32 : 64;
  if constexpr (lanes * sizeof(Real) >= min_vector_bytes && Stencil != StencilVariant::conducting) {
    if (fits_vectors && strip.planes.count() == 2)
      return StripKernel<Wide, Stencil, 2>(args, strip, strip.planes.begin).run(strip, prefetcher);
  }
  for (std::int64_t z = strip.planes.begin; z < strip.planes.end; ++z) {
    fits_vectors ? StripKernel<Wide, Stencil, 1>(args, strip, z).run(strip, prefetcher)
                 : StripKernel<hn::CappedTag<Real, 1>, Stencil, 1>(args, strip, z).run(strip, prefetcher);
  }
}

template <class Real>
ComputeStrip<Real> strip_function(const AdvanceArgs<Real>& args) {
  if (args.variant() == StencilVariant::eleven) return compute_strip<Real, StencilVariant::eleven>;
  return args.variant() == StencilVariant::conducting ? compute_strip<Real, StencilVariant::conducting>
                                                      : compute_strip<Real, StencilVariant::seven>;
}

}  // namespace

ComputeStrip<float> strip_for_float(const AdvanceArgs<float>& args) { return strip_function(args); }
ComputeStrip<double> strip_for_double(const AdvanceArgs<double>& args) { return strip_function(args); }

}  // namespace yoke::heat::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::heat::kernels {

HWY_EXPORT(strip_for_float);
HWY_EXPORT(strip_for_double);

template <class Real>
void advance_simd(Team& team, const AdvanceArgs<Real>& args) {
#ifdef __SSE__
  // Heat that spreads into a field of zeros creates subnormal numbers, which are slow on Intel's cores.
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
  if constexpr (sizeof(Real) == sizeof(float)) {
    advance_in_tiles(team, args, HWY_DYNAMIC_DISPATCH(strip_for_float)(args));
  } else {
    advance_in_tiles(team, args, HWY_DYNAMIC_DISPATCH(strip_for_double)(args));
  }
}

template void advance_simd(Team&, const AdvanceArgs<float>&);
template void advance_simd(Team&, const AdvanceArgs<double>&);

}  // namespace yoke::heat::kernels
#endif
