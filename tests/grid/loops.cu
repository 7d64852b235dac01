#include "loops.hpp"

namespace yoke::testing {

using grid::Array;
using grid::Loop;

void hash_neighbourhoods(const Loop<3>& loop, const Array<Word, 3>& from, const Array<Word, 3>& to) {
  loop.run(YOKE_BODY((auto i, auto j, auto k, auto u, auto v) { v(i, j, k) = hash_neighbourhood(u, i, j, k); }),
           read(from), write(to));
}

void add_staged_hash(grid::LoopChain& chain, const Loop<3>& loop, const Array<Word, 3>& from,
                     const Array<Word, 3>& to) {
  const auto first = YOKE_BODY((auto i, auto j, auto k, auto partials, auto u, auto /*v*/) {
    partials(0, 0) = hash_section(u, i, j, k);
    partials(0, 1) = u(i, j, k);
  });
  const auto second = YOKE_BODY((auto i, auto j, auto k, auto partials, auto /*u*/, auto v) {
    v(i, j, k) = hash_sections(v(i, j, k), partials(-1, 0), partials(0, 0), partials(1, 0), partials(0, 1));
  });
  chain.add(loop, grid::staged<3, Word, 2>(first, second), read(from), write(to).pointwise());
}

void add_scaled_hash(grid::LoopChain& chain, const Array<Word, 3>& from, const Array<Word, 3>& to, Index scale,
                     Index offset, Index divisor) {
  const auto body = YOKE_BODY((auto i, auto j, auto k, auto u, auto v) {
    v(i, j, k) = hash_combine(v(i, j, k), hash_section(u, (scale * i + offset) / divisor, j, k));
  });
  chain.add(Loop(to.layout()), body, read(from), write(to));
}

void add_sum(grid::LoopChain& chain, const Array<Word, 3>& array, Word& total) {
  chain.add(Loop(array.layout()), YOKE_BODY((auto i, auto j, auto k, auto u, auto sum) { sum.take(u(i, j, k)); }),
            read(array).pointwise(), grid::sum(total));
}

Word sweep(const Loop<3>& loop, const std::array<grid::Order, 3>& orders, const Array<Word, 3>& array) {
  Word total = 0;
  const auto body = YOKE_BODY((auto i, auto j, auto k, auto u, auto sum) {
    u(i, j, k) = hash_along_orders(u, orders, i, j, k);
    sum.take(u(i, j, k));
  });
  loop.across(orders).run(body, write(array), grid::sum(total));
  return total;
}

void sweep_fronts(const Loop<3>& loop, const Array<Word, 3>& array) {
  const auto body = YOKE_BODY((auto i, auto j, auto k, auto u) { u(i, j, k) = hash_previous_front(u, i, j, k); });
  loop.across({grid::Order::up, grid::Order::up, grid::Order::uncut}).run(body, write(array));
}

void sweep_lines(std::size_t axis, const grid::Box<3>& box, const Array<Word, 3>& array) {
  const auto forward = YOKE_BODY((auto i, auto j, auto k, auto kept, auto u) {
    kept(0, 1) = hash_combine(hash_combine(u(i, j, k), kept(-1, 1)), kept(-2, 1));
  });
  const auto backward = YOKE_BODY((auto i, auto j, auto k, auto kept, auto u) {
    u(i, j, k) = kept(0, 0) = hash_combine(hash_combine(kept(0, 1), kept(1, 0)), kept(2, 0));
  });
  const auto twice = [&](const auto& lines) {
    lines.run(forward, backward, write(array));
    lines.run(forward, backward, write(array));
  };
  if (axis == 0) twice(grid::Lines<3, 0, Word, 2>(array.layout(), box, 2, 1));
  if (axis == 1) twice(grid::Lines<3, 1, Word, 2>(array.layout(), box, 2, 1));
  if (axis == 2) twice(grid::Lines<3, 2, Word, 2>(array.layout(), box, 2, 1));
}

void add_indices(const Loop<4>& loop, const Array<std::int32_t, 4>& array) {
  const auto body = YOKE_BODY((int a, int b, int c, int d, grid::View<std::int32_t, 4> u) {
    u(a, b, c, d) += ((a * 100 + b) * 100 + c) * 100 + d;
  });
  loop.run(body, write(array));
}

void restrict_and_prolong(const Array<double, 1>& fine, const Array<double, 1>& coarse) {
  const auto weigh = YOKE_BODY((auto q, auto f, auto c) { c(q) = f(2 * q) + 2 * f(2 * q + 1) + f(2 * q + 2); });
  const auto interpolate = YOKE_BODY((auto i, auto c, auto f) { f(i) = c((i + 1) / 2 - 1) + c(i / 2); });
  fine.renew_shadows();
  Loop(coarse.layout()).run(weigh, read(fine), write(coarse));
  coarse.renew_shadows();
  Loop(fine.layout()).run(interpolate, read(coarse), write(fine));
}

void reduce(const Loop<2>& loop, const Array<double, 2>& array, Reductions& into) {
  const auto body = YOKE_BODY((auto i, auto j, auto u, auto sum, auto product, auto greatest, auto least, auto signs) {
    sum.take(u(i, j));
    product.take(u(i, j));
    greatest.take(u(i, j));
    least.take(static_cast<float>(u(i, j)));
    signs.take(0, u(i, j) < 0 ? 1 : 0);
    signs.take(1, u(i, j) < 0 ? 0 : 1);
  });
  loop.run(body, read(array), grid::sum(into.sum), grid::product(into.product),
           grid::max(into.greatest, into.max_location), grid::min(into.least, into.min_location),
           grid::sum(into.signs));
}

}  // namespace yoke::testing
