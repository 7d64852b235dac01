// Tests the validation of programs. A server's clients can send any program, so a bad one must be refused or harmless.

#include "kernels/declarations.hpp"
#include "support/matchers.hpp"
#include "tests/oracle.hpp"

namespace yoke::phylo::kernels {
namespace {

/// A valid program with most kinds of step, which a test then corrupts.
struct ClientProgram {
  /// Runs the program, on a resident store or without one, and returns its sums.
  std::vector<double> run(const Device& device, bool resident) const {
    const auto task = [&](const auto& kernel, const auto&... store) {
      return kernel(shape, std::vector(matrix_steps), std::vector(steps), std::vector(numbers), std::vector(data),
                    store...);
    };
    return device.run(resident ? task(update, device.allocate<std::byte>(valid_shape.store_bytes())) : task(score));
  }

  static constexpr ProgramShape valid_shape{.states = 4,
                                            .codes = 6,
                                            .categories = 2,
                                            .tiles = 2,
                                            .tips = 2,
                                            .partials = 2,
                                            .temporary_partials = 1,
                                            .matrices = 2,
                                            .scales = 2,
                                            .scaling = Scaling::automatic,
                                            .sums = 3};
  ProgramShape shape = valid_shape;
  std::vector<MatrixStep> matrix_steps{{0.1, 0}, {0.2, 1}};
  std::vector<Step> steps{
      {Action::clear_scale, 1},
      {Action::combine, 2, {0, 0}, {1, 1}, 0, none, 1},
      {Action::split_exponents, 2, {}, {3}},
      {Action::merge_exponents, 2, {}, {3}, none, none, 1},
      {Action::combine, 4, {2, 0}, {1, 1}, none, 0},
      {Action::add_scale, 1, {}, {}, none, 0},
      {Action::add_term, 0, {4}, {}, none, 1},
      {Action::sum_logs, 0},
      {.action = Action::derivative, .destination = 1, .first = {2}, .second = {4, 0}, .derivative_matrix = 1},
      {Action::propagate_down, 3, {2, 1}}};
  std::vector<double> numbers = std::vector(eigen_system_size(4), 0.5);
  std::vector<std::byte> data =
      std::vector(valid_shape.tiles * valid_shape.tile_data_bytes(), std::byte{0x3F});  // not a valid code
};

/// "Harmless" relies on AddressSanitizer, which reports any access out of bounds by a program that was accepted.
TEST(PhyloPlans, AnyChangedWordIsRefusedOrHarmless) {
  const Device device = testing::open_for_phylo("cpu", {.memory_bytes = 64 << 20});
  ClientProgram program;
  ASSERT_NO_THROW(program.run(device, false));
  int refused = 0;
  int tried = 0;
  const auto try_each_word = [&](auto& record) {
    for (std::uint32_t& word : std::span(reinterpret_cast<std::uint32_t*>(&record), sizeof record / 4)) {
      for (const std::uint32_t value : {0U, 1U, 2U, 3U, 4U, 5U, 6U, 7U, 8U, 43U, 1U << 31, none - 1, none}) {
        const std::uint32_t before = std::exchange(word, value);
        try {
          program.run(device, ++tried % 2 == 0);
        } catch (const InvalidArgument&) {
          ++refused;
        }
        word = before;
      }
    }
  };
  try_each_word(program.shape);
  try_each_word(program.matrix_steps[0]);
  for (Step& step : program.steps) try_each_word(step);
  program.shape.scaling = Scaling::by_caller;
  program.shape.sums = 16;
  program.steps = {{Action::cross_products, 0, {2}, {0, 1}}};
  ASSERT_NO_THROW(program.run(device, false));
  try_each_word(program.steps[0]);
  EXPECT_THAT(refused, ::testing::AllOf(::testing::Gt(tried / 3), ::testing::Lt(tried)));
}

TEST(PhyloPlans, AStridedRangeStaysWithinItsBuffer) {
  const Device device = testing::open_for_phylo();
  const Buffer<std::byte> whole = device.allocate<std::byte>(64);
  EXPECT_EQ(device.run(get(StridedRange{8, 8, 16, 4}, whole)).size(), 32);
  for (const StridedRange range : {StridedRange{16, 8, 16, 4}, StridedRange{0, 72, 72, 1}, StridedRange{4, 8, 8, 1},
                                   StridedRange{0, 8, 1ULL << 63, 3}, StridedRange{0, 8, 0, 2}}) {
    EXPECT_THROW(device.run(get(range, whole)), InvalidArgument);
  }
}

}  // namespace
}  // namespace yoke::phylo::kernels
