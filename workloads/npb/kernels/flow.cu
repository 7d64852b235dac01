#include "kernels/flow.hpp"

#include <cmath>

#include "kernels/exact.hpp"
#include "kernels/residual.hpp"

namespace yoke::npb {
namespace {

template <class Ordering>
constexpr Vector position_of(const Ordering& ordering, const StorageIndex& p) {
  const auto along = [&](int d) {
    return static_cast<double>(ordering.index(p, d)) / static_cast<double>(ordering.n - 1);
  };
  return {along(0), along(1), along(2)};
}

}  // namespace

template <class Ordering>
void Flow<Ordering>::set_state(bool initial) const {
  const Ordering captured_ordering = ordering;
  const auto body = YOKE_BODY((Index k, Index j, Index i, auto state) {
    const Vector x = position_of(captured_ordering, {k, j, i});
    const bool is_inside = std::min({x[0], x[1], x[2]}) > 0 && std::max({x[0], x[1], x[2]}) < 1;
    captured_ordering.store(state, {k, j, i}, initial && is_inside ? initial_state(x) : exact_solution(x));
  });
  grid::Loop(layout, {{}, {ordering.n, ordering.n, ordering.n}}).run(body, write(u));
}

template <class Ordering>
void Flow<Ordering>::set_residual() const {
  const Ordering captured_ordering = ordering;
  const Differences differences(ordering.n, 1);
  const auto body = YOKE_BODY((Index k, Index j, Index i, auto residual, auto state, auto force) {
    captured_ordering.store(residual, {k, j, i}, residual_at(captured_ordering, differences, state, force, {k, j, i}));
  });
  u.renew_shadows();
  interior().run(body, write(r).prefetched(), read(u).prefetched({.planes_ahead = 2}), read(forcing).prefetched());
}

template <class Ordering>
State Flow<Ordering>::norms(bool of_error) const {
  const Ordering captured_ordering = ordering;
  const auto body = YOKE_BODY((Index k, Index j, Index i, auto array, auto squares) {
    State value = captured_ordering.load(array, {k, j, i});
    if (of_error) value = value - exact_solution(position_of(captured_ordering, {k, j, i}));
    for (int s = 0; s < 5; ++s) squares.take(s, captured_ordering.one_if_interior({k, j, i}) * value[s] * value[s]);
  });
  std::array<double, 5> sums{};
  interior().run(body, read(of_error ? u : r), grid::sum(sums));
  State roots{};
  std::ranges::transform(sums, roots.begin(),
                         [this](double sum) { return std::sqrt(sum / std::pow(ordering.n - 2, 3)); });
  return roots;
}

template <class Ordering>
std::vector<Value> Flow<Ordering>::checked_values() const {
  std::vector<Value> values;
  for (const bool of_error : {false, true}) {
    for (const double norm : norms(of_error)) {
      values.push_back({(of_error ? "error_" : "residual_") + std::to_string(values.size() % 5 + 1), norm});
    }
  }
  return values;
}

template struct Flow<NaturalOrdering>;
template struct Flow<DiagonalOrdering>;

Outcome run_factored(const Flow<NaturalOrdering>& flow, int iterations, const std::function<void()>& correct) {
  const auto advance = [&](int steps) {
    for (int step = 0; step < steps; ++step) {
      flow.set_residual();
      correct();
    }
    flow.u.wait();
  };
  advance(1);
  flow.set_state(true);
  flow.u.wait();

  const Stopwatch stopwatch(flow.layout.machine());
  advance(iterations);
  const double seconds = stopwatch.seconds();
  flow.set_residual();
  return {seconds, flow.checked_values()};
}

}  // namespace yoke::npb
