// Vectorised versions of `add_all`, which add a batch of doubles to an accumulator. They give exactly the same result
// as adding the values one by one.

#include "yoke/grid/detail/accumulators.hpp"
#include "yoke/grid/detail/program.hpp"

namespace yoke::grid::detail {
namespace {

using Values = std::span<const double>;
constexpr std::int64_t magnitude_bits = std::numeric_limits<std::int64_t>::max();
constexpr auto infinity_bits = std::bit_cast<std::int64_t>(std::numeric_limits<double>::infinity());

template <class Accumulator>
void add_each(Accumulator& accumulator, Values values, Index flat_index) {
  for (const double value : values) accumulator.add(value, flat_index++);
}

/// Adds a batch to a sum. All terms are scaled by one factor, so their digits can be added in vector lanes.
struct AddToSum {
  static void add(RealSum& accumulator, Values values, Index flat_index) {
    std::int64_t greatest = 0;  // magnitudes compare in the same order as their bit patterns
    for (const double value : values)
      greatest = std::max(greatest, std::bit_cast<std::int64_t>(value) & magnitude_bits);
    if (greatest >= infinity_bits) return add_each(accumulator, values, flat_index);

    // A batch is small enough that the sums of its digits are exact in a double.
    static_assert(batch_points <= 1 << (53 - RealSum::digit_bits));
    const double scale = accumulator.scale_for(std::bit_cast<double>(greatest));
    double high = 0;
    double middle = 0;
    double low = 0;
#pragma omp simd reduction(+ : high, middle, low)
    for (std::size_t index = 0; index < values.size(); ++index) {  // NOLINT(modernize-loop-convert)
      const double first = values[index] * scale;
      const double second = (first - std::trunc(first)) * RealSum::radix;
      high += std::trunc(first);
      middle += std::trunc(second);
      low += std::trunc((second - std::trunc(second)) * RealSum::radix);
    }
    accumulator.digits[0] += static_cast<std::int64_t>(high);
    accumulator.digits[1] += static_cast<std::int64_t>(middle);
    accumulator.digits[2] += static_cast<std::int64_t>(low);
  }
};

/// Adds a batch to a maximum or minimum. Few batches hold a new extremum, so a quick count comes before the search.
struct AddToExtremum {
  template <bool Greatest>
  static void add(Extremum<double, Greatest>& accumulator, Values values, Index flat_index) {
    if (!accumulator.found || flat_index < accumulator.flat_index) return add_each(accumulator, values, flat_index);
    const double best = accumulator.best;
    std::int64_t beaten = 0;
    for (const double value : values) beaten += accumulator.beats(value, best) ? 1 : 0;
    if (beaten == 0) return;

    constexpr double sign = Greatest ? 1 : -1;
    double extremum = sign * best;
    std::int64_t nan_count = 0;
#pragma omp simd reduction(max : extremum) reduction(+ : nan_count)
    for (std::size_t index = 0; index < values.size(); ++index) {  // NOLINT(modernize-loop-convert)
      extremum = sign * values[index] > extremum ? sign * values[index] : extremum;
      nan_count += std::isnan(values[index]) ? 1 : 0;
    }
    if (nan_count > 0) return add_each(accumulator, values, flat_index);
    const auto first = std::ranges::find(values, sign * extremum);
    accumulator.add(*first, flat_index + (first - values.begin()));
  }
};

#ifdef __x86_64__
template <class Adder, class Accumulator>
__attribute__((flatten, target("avx512f,avx512vl,avx512dq"))) void with_avx512(Accumulator& accumulator, Values values,
                                                                               Index flat_index) {
  Adder::add(accumulator, values, flat_index);
}
template <class Adder, class Accumulator>
__attribute__((flatten, target("avx2"))) void with_avx2(Accumulator& accumulator, Values values, Index flat_index) {
  Adder::add(accumulator, values, flat_index);
}
#endif

template <class Adder, class Accumulator>
void add_in_vectors(Accumulator& accumulator, Values values, Index flat_index) {
#ifdef __x86_64__
  if (vector_unit() == VectorUnit::avx512) return with_avx512<Adder>(accumulator, values, flat_index);
  if (vector_unit() == VectorUnit::avx2) return with_avx2<Adder>(accumulator, values, flat_index);
#endif
  Adder::add(accumulator, values, flat_index);
}

}  // namespace

void add_all(RealSum& accumulator, Values values, Index flat_index) {
  add_in_vectors<AddToSum>(accumulator, values, flat_index);
}
void add_all(Extremum<double, true>& accumulator, Values values, Index flat_index) {
  add_in_vectors<AddToExtremum>(accumulator, values, flat_index);
}
void add_all(Extremum<double, false>& accumulator, Values values, Index flat_index) {
  add_in_vectors<AddToExtremum>(accumulator, values, flat_index);
}

}  // namespace yoke::grid::detail
