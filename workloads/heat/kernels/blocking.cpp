#include "kernels/blocking.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>

namespace yoke::heat::kernels {
namespace {

constexpr unsigned runs_per_choice = 3;
/// A smaller pass may run entirely in the caches, so its timing is ignored.
constexpr double min_timed_cells = 50e6;

}  // namespace

BlockingTuner& BlockingTuner::of(std::int64_t row_bytes, bool in_team) {
  static auto& all = *new std::array<std::array<BlockingTuner, 2>, 64>;  // leaked: workers may outlive statics
  return all[std::bit_width(static_cast<std::uint64_t>(row_bytes))][in_team ? 1 : 0];
}

Blocking BlockingTuner::blocking(std::size_t choice) {
  static const std::int64_t l2_bytes = std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 512L << 10);
  return choice == 0 ? Blocking{8, l2_bytes * 7 / 10} : Blocking{16, l2_bytes * 9 / 2};
}

std::size_t BlockingTuner::choose() {
  const std::scoped_lock guard(mutex_);
  const auto* least_tried = std::ranges::min_element(trials_, {}, &Trial::runs);
  const auto* fastest = std::ranges::max_element(trials_, {}, &Trial::cells_per_second);
  return (least_tried->runs < runs_per_choice ? least_tried : fastest) - trials_.begin();
}

void BlockingTuner::report(std::size_t choice, double seconds, double cells) {
  const std::scoped_lock guard(mutex_);
  Trial& trial = trials_[choice];
  if (cells < min_timed_cells || trial.runs == runs_per_choice) return;
  trial = {trial.runs + 1, std::max(trial.cells_per_second, cells / seconds)};
}

}  // namespace yoke::heat::kernels
