// SIMD vectors of doubles, and the terms of terms-inl.hpp for them. This file has no include guard, since it is
// included once for each instruction set, inside a namespace.

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> doubles;
constexpr std::size_t width = hn::MaxLanes(doubles);
using Number = hn::Vec<hn::ScalableTag<double>>;

// The functions that terms-inl.hpp needs.
HWY_INLINE Number number(double value) { return hn::Set(doubles, value); }
HWY_INLINE Number square_root(Number square) { return hn::Sqrt(square); }
HWY_INLINE Number arc_cosine(Number cosine) { return hn::Acos(doubles, cosine); }
HWY_INLINE Number maximum(Number a, Number b) { return hn::Max(a, b); }
HWY_INLINE Number minimum(Number a, Number b) { return hn::Min(a, b); }

#include "kernels/triple-inl.hpp"
// This file needs `Triple`.
#include "kernels/terms-inl.hpp"

HWY_INLINE Number numbers_at(const double* first) { return hn::LoadU(doubles, first); }
HWY_INLINE void add_to(double* first, Number numbers) { hn::StoreU(numbers_at(first) + numbers, doubles, first); }
HWY_INLINE double total_of(Number numbers) { return hn::GetLane(hn::SumOfLanes(doubles, numbers)); }

HWY_INLINE Triple<Number> triple_at(const double* first, std::size_t slots) {
  return {numbers_at(first), numbers_at(first + slots), numbers_at(first + 2 * slots)};
}

HWY_INLINE void add_to(double* first, std::size_t slots, const Triple<Number>& triple) {
  add_to(first, triple.x);
  add_to(first + slots, triple.y);
  add_to(first + 2 * slots, triple.z);
}

/// Lane i of the result is the sum of the lanes of `vectors[i]`.
template <class Tag, std::size_t Count = hn::MaxLanes(Tag())>
HWY_INLINE hn::Vec<Tag> sum_each(const hn::Vec<Tag>* vectors) {
  if constexpr (Count == 1) {
    return *vectors;
  } else {
    const auto low = sum_each<Tag, Count / 2>(vectors);
    const auto high = sum_each<Tag, Count / 2>(vectors + Count / 2);
    return hn::ConcatEven(Tag(), high, low) + hn::ConcatOdd(Tag(), high, low);
  }
}

/// Estimates the inverse square roots of floats to at least 11 bits.
template <class Vector>
HWY_INLINE Vector estimate_inverse_sqrt(Vector square) {
  const Vector guess = hn::ApproximateReciprocalSqrt(square);
#if HWY_ARCH_X86
  return guess;
#else
  const hn::DFromV<Vector> tag;  // NEON gives only 8 bits
  return guess * hn::NegMulAdd(square * hn::Set(tag, 0.5F), guess * guess, hn::Set(tag, 1.5F));
#endif
}

template <class Vector>
HWY_INLINE Vector square_of(const Triple<Vector>& apart) {
  return hn::MulAdd(apart.z, apart.z, hn::MulAdd(apart.y, apart.y, apart.x * apart.x));
}

/// Adds the force `apart` times `scale` to `own`, and its reaction to `other`.
template <class Vector>
HWY_INLINE void apply_pair_force(const Triple<Vector>& apart, Vector scale, Triple<Vector>& own,
                                 Triple<Vector>& other) {
  own = {hn::MulAdd(scale, apart.x, own.x), hn::MulAdd(scale, apart.y, own.y), hn::MulAdd(scale, apart.z, own.z)};
  other = {hn::NegMulAdd(scale, apart.x, other.x), hn::NegMulAdd(scale, apart.y, other.y),
           hn::NegMulAdd(scale, apart.z, other.z)};
}
