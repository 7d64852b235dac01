#include "jobs/time_stepper.hpp"

#include <algorithm>
#include <barrier>
#include <future>
#include <thread>

namespace yoke::heat {

using kernels::Planes;

TimeStepper::Round TimeStepper::next_round(std::int64_t max_steps) const {
  constexpr std::int64_t max_round_steps = 256;
  const std::int64_t every = partition_.exchange_every;
  if (every == Schedule::never) return {std::min(max_steps, max_round_steps), false};
  if (partition_.halo == Halo::exact) return {std::min(max_steps, every), true};
  // Stale halos are exchanged after the steps 1, K + 1, 2K + 1 and so on, as in Hernández et al. (2020).
  const std::int64_t to_exchange = steps_done_ == 0 ? 1 : every - (steps_done_ - 1) % every;
  const std::int64_t steps = std::min({max_steps, max_round_steps, to_exchange});
  return {steps, steps == to_exchange};
}

std::vector<Planes> TimeStepper::steps_of(const Slab& slab, const Round& round) const {
  std::vector<Planes> steps;
  for (std::int64_t later = round.steps - 1; later >= 0; --later) {
    const std::int64_t margin = partition_.halo == Halo::exact ? later : 0;
    steps.push_back(z_axis_.inner({slab.owned.begin - margin, slab.owned.end + margin}));
  }
  return steps;
}

void TimeStepper::run_and_wait(std::size_t slab, const Round& round) const {
  if (const std::optional<Event> done = slabs_.start_steps(slab, buffer(), steps_of(slabs_.own()[slab], round)))
    done->wait();
}

// Submits a slab's two edges before its interior. An edge is the wedge of planes and steps that a neighbour's halo
// depends on. The interior touches no plane that is sent or received, so the exchange can overlap it.
void TimeStepper::start_edges_first(std::size_t slab, const Round& round) const {
  const auto [owned, held] = slabs_.own()[slab];
  std::vector<Planes> interior = steps_of(slabs_.own()[slab], round);
  if (round.exchanges && owned.count() >= 2 * (partition_.depth + round.steps)) {
    std::vector<Planes> low = interior;
    std::vector<Planes> high = interior;
    for (std::int64_t step = 0; step < round.steps; ++step) {
      const std::int64_t width = partition_.depth + round.steps - 1 - step;
      if (held.begin < owned.begin) interior[step].begin = owned.begin + width;
      if (held.end > owned.end) interior[step].end = owned.end - width;
      low[step].end = interior[step].begin;
      high[step].begin = interior[step].end;
    }
    slabs_.start_steps(slab, buffer(), std::move(low));
    slabs_.start_steps(slab, buffer(), std::move(high));
  }
  slabs_.start_steps(slab, buffer(), std::move(interior));
}

void TimeStepper::finish(const Round& round) {
  steps_done_ += round.steps;
  if (!round.exchanges) return;
  slabs_.exchange_halos(buffer());
  if (partition_.halo == Halo::stale) slabs_.copy_halos(buffer());
}

void TimeStepper::run_async(std::int64_t end) {
  while (steps_done_ < end) {
    const Round round = next_round(end - steps_done_);
    for (std::size_t slab = 0; slab < slabs_.own().size(); ++slab) start_edges_first(slab, round);
    finish(round);
  }
}

void TimeStepper::run_fork_join(std::int64_t end) {
  while (steps_done_ < end) {
    const Round round = next_round(end - steps_done_);
    std::vector<std::future<void>> threads;
    for (std::size_t slab = 0; slab < slabs_.own().size(); ++slab) {
      threads.push_back(std::async(std::launch::async, [this, slab, round] { run_and_wait(slab, round); }));
    }
    for (std::future<void>& thread : threads) thread.get();
    finish(round);
    slabs_.wait();
  }
}

void TimeStepper::run_with_barrier(std::int64_t end) {
  const std::size_t count = slabs_.own().size();
  std::barrier barrier(static_cast<std::ptrdiff_t>(count + 1));
  std::optional<Round> round;  // an empty value tells the threads to exit
  std::vector<std::exception_ptr> failures(count + 1);
  const auto attempt = [&](std::size_t who, const auto& work) {
    try {
      work();
    } catch (...) {
      failures[who] = std::current_exception();
    }
  };
  std::vector<std::jthread> threads;
  for (std::size_t slab = 0; slab < count; ++slab) {
    threads.emplace_back([&, slab] {
      for (barrier.arrive_and_wait(); round; barrier.arrive_and_wait()) {
        attempt(slab, [&] { run_and_wait(slab, *round); });
        barrier.arrive_and_wait();
      }
    });
  }
  const auto first_failure = [&] {
    return std::ranges::find_if(failures, [](const auto& each) { return each != nullptr; });
  };
  while (steps_done_ < end && first_failure() == failures.end()) {
    round = next_round(end - steps_done_);
    barrier.arrive_and_wait();
    barrier.arrive_and_wait();
    attempt(count, [&] {
      finish(*round);
      slabs_.wait();
    });
  }
  round.reset();
  barrier.arrive_and_wait();
  if (first_failure() != failures.end()) std::rethrow_exception(*first_failure());
}

void TimeStepper::advance(std::int64_t steps) {
  const std::int64_t end = steps_done_ + steps;
  switch (strategy_) {
    case Strategy::async: run_async(end); break;
    case Strategy::barrier: run_with_barrier(end); break;
    case Strategy::fork_join: run_fork_join(end); break;
  }
  slabs_.wait();
}

}  // namespace yoke::heat
