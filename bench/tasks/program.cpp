// Measures one task runtime. Each needs a process of its own, because some runtimes never let their workers sleep.
// Usage: time_tasks RUNTIME WORKERS. Prints: round trip in us, million tasks a second, efficiency in %, idle CPU in %.

#include <array>
#include <atomic>
#include <ctime>
#include <iostream>
#include <map>
#include <thread>

#include "support/timing.hpp"
#include "tasks/runtime.hpp"

namespace yoke::bench {
namespace {

/// Each thread has its own counter, so that counting tasks moves no cache line between cores.
struct alignas(64) TaskCounter {
  std::atomic<std::size_t> tasks{0};
};
std::array<TaskCounter, 64> task_counters;

void empty_task() {
  static std::atomic<std::size_t> threads{0};
  thread_local std::atomic<std::size_t>& own = task_counters.at(threads++).tasks;
  own.store(own.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

std::size_t task_steps = 0;

/// Does a fixed amount of arithmetic. A task that spun on a clock would seem to make progress while it is preempted.
void working_task() {
  volatile std::uint64_t sink = task_steps;
  std::uint64_t state = sink;
  for (std::size_t step = 0; step < task_steps; ++step) state = (state ^ state >> 29) * 0x9E3779B97F4A7C15;
  sink = state;
  empty_task();
}

double serial_seconds_each() {
  constexpr int count = 10'000;
  return seconds_of([] {
           for (int i = 0; i < count; ++i) working_task();
         }) /
         count;
}

/// Returns the seconds per task, after a warm-up. Throws unless exactly `count` tasks have run.
double seconds_each(Runtime& runtime, void (Runtime::*submit)(std::size_t, Runtime::Body), std::size_t count,
                    Runtime::Body body) {
  (runtime.*submit)(count / 4, body);
  for (TaskCounter& counter : task_counters) counter.tasks = 0;
  const double seconds = seconds_of([&] { (runtime.*submit)(count, body); });
  std::size_t done = 0;
  for (const TaskCounter& counter : task_counters) done += counter.tasks;
  if (done != count) throw std::runtime_error(std::to_string(done) + " tasks ran, of " + std::to_string(count));
  return seconds / static_cast<double>(count);
}

double idle_cpu_fraction() {
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  const std::clock_t before = std::clock();
  const double seconds = seconds_of([] { std::this_thread::sleep_for(std::chrono::milliseconds(200)); });
  return static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / seconds;
}

void measure(const std::string& name, unsigned workers) {
  task_steps = 2'000;
  task_steps = static_cast<std::size_t>(static_cast<double>(task_steps) * 5e-6 / serial_seconds_each());
  const double task_seconds = serial_seconds_each();

  const std::map<std::string, std::unique_ptr<Runtime> (*)(unsigned)> starters{
      {"yoke", start_yoke},
      {"yoke without batches", start_yoke_singly},
      {"StarPU", start_starpu},
      {"oneTBB", start_tbb},
      {"OpenMP", start_openmp}};
  const std::unique_ptr<Runtime> runtime = starters.at(name)(workers);
  std::cout << 1e6 * seconds_each(*runtime, &Runtime::round_trips, 20'000, empty_task) << ' ';
  std::cout << 1e-6 / seconds_each(*runtime, &Runtime::in_bulk, 200'000, empty_task) << ' ';
  std::cout << 100 * task_seconds / 2 / seconds_each(*runtime, &Runtime::in_bulk, 50'000, working_task) << ' ';
  std::cout << 100 * idle_cpu_fraction() << '\n';
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  setenv("STARPU_SILENT", "1", 0);  // NOLINT(concurrency-mt-unsafe): no other thread has started
  yoke::bench::measure(words.at(0), std::stoi(words.at(1)));
} catch (const std::exception& error) {
  std::cerr << "time_tasks: " << error.what() << '\n';
  return 1;
}
