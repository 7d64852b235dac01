// Tests of loop chains and staged bodies, against the same steps on the host. They run on each kind of machine.

#include <numeric>

#include "grid/every_machine.hpp"

namespace yoke::testing {
namespace {

/// A periodic array, with its expected elements on the host.
struct Mirrored {
  PeriodicView<Word> view() { return {&expected, array.box().end}; }

  grid::Array<Word, 3> array;
  std::vector<Word> expected;
};

void add_staged_step(grid::LoopChain& chain, const grid::Box<3>& box, Mirrored& from, Mirrored& to) {
  add_staged_hash(chain, grid::Loop(to.array.layout(), box), from.array, to.array);
  const PeriodicView<Word> u = from.view();
  for_each_point(box, [&](Index i, Index j, Index k) {
    Word& element = to.view()(i, j, k);
    element = hash_sections(element, hash_section(u, i, j, k - 1), hash_section(u, i, j, k),
                            hash_section(u, i, j, k + 1), u(i, j, k));
  });
}

/// The coarse planes lie on the odd fine ones. A fine plane reads three coarse ones, so those have wider shadows.
void add_step_between_levels(grid::LoopChain& chain, Mirrored& from, Mirrored& to) {
  const bool coarsens = to.expected.size() < from.expected.size();
  const auto [scale, offset, divisor] = coarsens ? std::array<Index, 3>{2, 1, 1} : std::array<Index, 3>{1, 0, 2};
  add_scaled_hash(chain, from.array, to.array, scale, offset, divisor);
  for_each_point(to.array.box(), [&, scale = scale, offset = offset, divisor = divisor](Index i, Index j, Index k) {
    Word& element = to.view()(i, j, k);
    element = hash_combine(element, hash_section(from.view(), (scale * i + offset) / divisor, j, k));
  });
}

TEST_P(EveryMachine, ChainMatchesItsStepsInTurn) {
  for (int round = 0; round < 12; ++round) {
    // The first round has planes that are prefetched and shared by a team, and rows of several blocks.
    const grid::Point<3> extents =
        round == 0 ? grid::Point<3>{8, 8, 300}
                   : grid::Point<3>{2 * random_between(1, 12), random_between(1, 4), random_between(1, 9)};
    const grid::Layout<3> fine(randomly_weighted(), extents);
    const auto coarse = fine.aligned({extents[0] / 2, extents[1], extents[2]}, {{{0, 2, 1}, {1}, {2}}});
    std::vector<Mirrored> arrays;
    grid::LoopChain chain(random_between(0, 1) * random_between(1, 3000));
    for (std::size_t index = 0; index < 5; ++index) {
      const grid::Array<Word, 3> array(index < 3 ? fine : coarse,
                                       {{index < 3 ? 1 : 2, 1, 1}, true, {true, true, true}});
      arrays.push_back({array, fill_at_random(array)});
      chain.renew_shadows(array);
    }
    std::array<Word, 10> sums{};
    std::array<Word, 10> expected_sums{};
    for (std::size_t step = 0; step < sums.size(); ++step) {
      const Index source = random_between(0, 4);
      Mirrored& from = arrays[source];
      Mirrored& to = arrays[(source + random_between(1, 4)) % 5];
      if (const grid::Box<3> box = to.array.box(); box == from.array.box()) {
        add_staged_step(chain, box.with(0, random_between(0, 1), box.end[0] - random_between(0, 1)), from, to);
      } else {
        add_step_between_levels(chain, from, to);
      }
      chain.renew_shadows(to.array);
      if (random_between(0, 2) > 0) continue;
      add_sum(chain, to.array, sums[step]);
      expected_sums[step] = std::accumulate(to.expected.begin(), to.expected.end(), Word{0});
    }
    chain.run();
    ASSERT_EQ(sums, expected_sums) << "round " << round;
    for (const Mirrored& each : arrays) ASSERT_EQ(each.array.read(), each.expected) << "round " << round;
  }
}

}  // namespace
}  // namespace yoke::testing
