#pragma once

// The 56 pairs of Zhu (2014), as tasks that go to a device one by one.

#include <array>
#include <optional>

#include "align/inputs.hpp"
#include "jobs/setup.hpp"
#include "kernels/declarations.hpp"
#include "scheduler/job.hpp"
#include "support/race.hpp"

namespace yoke::bench {

struct MixGroup {
  std::size_t length;
  std::size_t first;
  std::size_t count;
};

inline constexpr std::array<MixGroup, 4> mix_groups{{{3000, 0, 30}, {9000, 30, 20}, {15'000, 50, 4}, {21'000, 54, 2}}};

class Mix {
 public:
  static constexpr int match = 2;
  static constexpr int mismatch = -1;
  static constexpr int gap = 1;

  /// Without `server`, on this machine's cores.
  explicit Mix(const std::optional<Device>& server = {}) : setup_(server ? *server : own_cores(), options()) {}

  static align::Options options() {
    return {.scoring = {align::Substitution::match_mismatch(match, mismatch, align::Alphabet::nucleotide), gap, gap}};
  }

  const Device& device() const { return setup_.devices.devices()[0]; }
  const align::kernels::Model& model() const { return setup_.encoding.model(); }

  template <class Element>
  Task<std::vector<Element>> task(const align::kernels::AlignKernel<Element>& kernel, std::size_t pair) const {
    std::vector<align::kernels::Code> query;
    std::vector<align::kernels::Code> target;
    std::vector in_query{setup_.encoding.append_query(queries.at(pair).letters, align::Strand::forward, query)};
    std::vector in_target{setup_.encoding.append_target(targets.at(pair).letters, target)};
    return kernel(setup_.models->front(), std::move(query), std::move(in_query), std::move(target),
                  std::move(in_target));
  }

  /// With traceback. 0 threads leaves them to the scheduler.
  Future<std::vector<std::uint32_t>> start(std::size_t pair, unsigned threads) const {
    return device().submit(task(align::kernels::trace_pairs, pair).threads(threads));
  }
  static std::int32_t score_of(Future<std::vector<std::uint32_t>>& traced) {
    return align::kernels::unpack(traced.get(), 1)[0].score;
  }

  /// What the kernel's own plan asks for.
  scheduler::Demand demand_of(std::size_t pair) const {
    Registry kernels;
    align::register_kernels(kernels);
    const detail::Call call = task(align::kernels::trace_pairs, pair).erased();
    std::vector<detail::Operand> operands;
    for (const detail::Argument& argument : call.arguments) {
      const std::span<const std::byte> bytes = std::get<detail::HostBytes>(argument).bytes;
      operands.push_back({const_cast<std::byte*>(bytes.data()), bytes.size()});
    }
    const Plan plan = kernels.find(call.signature).plan(operands);
    return {.work = plan.work,
            .max_threads = plan.max_threads,
            .memory_bytes = plan.scratch_bytes,
            .memory_bytes_per_thread = plan.scratch_bytes_per_thread};
  }

  /// By parasail.
  Answer right_scores(std::size_t first, std::size_t count) const;

  std::vector<align::Sequence> queries = load_input("thesis_a");
  std::vector<align::Sequence> targets = load_input("thesis_b");

 private:
  static Device own_cores() {
    DeviceOptions chosen{.pinning = Pinning::scatter_compact};
    align::register_kernels(chosen.kernels);
    return open("cpu", chosen);
  }

  align::Setup setup_;
};

}  // namespace yoke::bench
