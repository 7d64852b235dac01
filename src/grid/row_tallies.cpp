// Reductions of a batch of real numbers, vectorised. They give the same tallies as adding one by one.

#include "yoke/grid/detail/program.hpp"
#include "yoke/grid/detail/tallies.hpp"

namespace yoke::grid::detail {
namespace {

using Values = std::span<const double>;
constexpr std::int64_t magnitude_bits = std::numeric_limits<std::int64_t>::max();
constexpr auto infinity_bits = std::bit_cast<std::int64_t>(std::numeric_limits<double>::infinity());

template <class Tally>
void add_each(Tally& tally, Values values, Index place) {
  for (const double value : values) tally.add(value, place++);
}

struct AddToSum {
  static void add(RealSum& tally, Values values, Index place) {
    std::int64_t greatest = 0;  // magnitudes have the order of their bits
    for (const double value : values)
      greatest = std::max(greatest, std::bit_cast<std::int64_t>(value) & magnitude_bits);
    if (greatest >= infinity_bits) return add_each(tally, values, place);

    // So few digits add exactly as doubles.
    static_assert(batch_points <= 1 << (53 - RealSum::digit_bits));
    const double scale = tally.reach(std::bit_cast<double>(greatest));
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
    tally.digits[0] += static_cast<std::int64_t>(high);
    tally.digits[1] += static_cast<std::int64_t>(middle);
    tally.digits[2] += static_cast<std::int64_t>(low);
  }
};

struct AddToExtreme {
  /// Few batches hold a new record.
  template <bool Greatest>
  static void add(Extreme<double, Greatest>& tally, Values values, Index place) {
    if (!tally.found || place < tally.place) return add_each(tally, values, place);
    const double best = tally.best;
    std::int64_t beaten = 0;
    for (const double value : values) beaten += tally.beats(value, best) ? 1 : 0;
    if (beaten == 0) return;

    constexpr double sign = Greatest ? 1 : -1;
    double record = sign * best;
    std::int64_t not_numbers = 0;
#pragma omp simd reduction(max : record) reduction(+ : not_numbers)
    for (std::size_t index = 0; index < values.size(); ++index) {  // NOLINT(modernize-loop-convert)
      record = sign * values[index] > record ? sign * values[index] : record;
      not_numbers += std::isnan(values[index]) ? 1 : 0;
    }
    if (not_numbers > 0) return add_each(tally, values, place);
    const auto first = std::ranges::find(values, sign * record);
    tally.add(*first, place + (first - values.begin()));
  }
};

#ifdef __x86_64__
template <class Adder, class Tally>
__attribute__((flatten, target("avx512f,avx512vl,avx512dq"))) void with_avx512(Tally& tally, Values values,
                                                                               Index place) {
  Adder::add(tally, values, place);
}
template <class Adder, class Tally>
__attribute__((flatten, target("avx2"))) void with_avx2(Tally& tally, Values values, Index place) {
  Adder::add(tally, values, place);
}
#endif

template <class Adder, class Tally>
void add_in_vectors(Tally& tally, Values values, Index place) {
#ifdef __x86_64__
  if (vector_unit() == VectorUnit::avx512) return with_avx512<Adder>(tally, values, place);
  if (vector_unit() == VectorUnit::avx2) return with_avx2<Adder>(tally, values, place);
#endif
  Adder::add(tally, values, place);
}

}  // namespace

void add_all(RealSum& tally, Values values, Index place) { add_in_vectors<AddToSum>(tally, values, place); }
void add_all(Extreme<double, true>& tally, Values values, Index place) {
  add_in_vectors<AddToExtreme>(tally, values, place);
}
void add_all(Extreme<double, false>& tally, Values values, Index place) {
  add_in_vectors<AddToExtreme>(tally, values, place);
}

}  // namespace yoke::grid::detail
