#pragma once

// The workload of the scheduling benchmarks: the 56 sequence pairs of Zhu's thesis (2014), with one task for each pair.

#include <array>
#include <optional>

#include "align/inputs.hpp"
#include "jobs/setup.hpp"
#include "kernels/declarations.hpp"
#include "scheduler/job.hpp"
#include "support/timing.hpp"

namespace yoke::bench {

/// A run of `count` pairs, starting at index `first`, whose sequences all have the same length.
struct PairGroup {
  std::size_t length;
  std::size_t first;
  std::size_t count;
};

inline constexpr std::array<PairGroup, 4> pair_groups{
    {{3000, 0, 30}, {9000, 30, 20}, {15'000, 50, 4}, {21'000, 54, 2}}};

/// Loads the pairs, and submits their alignments to one device.
class ThesisPairs {
 public:
  static constexpr int match = 2;
  static constexpr int mismatch = -1;
  static constexpr int gap = 1;

  /// Uses `server` if it is given, and otherwise this machine's cores.
  explicit ThesisPairs(const std::optional<Device>& server = {})
      : setup_(server ? *server : open_local_cpu(), options()) {}

  static align::Options options() {
    return {.scoring = {align::Substitution::match_mismatch(match, mismatch, align::Alphabet::nucleotide), gap, gap}};
  }

  const Device& device() const { return setup_.devices.devices()[0]; }
  align::kernels::Model model() const { return setup_.encoding.model(align::Ambiguity::none); }

  template <class Element>
  Task<std::vector<Element>> task(const align::kernels::AlignKernel<Element>& kernel, std::size_t pair) const {
    std::vector<align::kernels::Code> query;
    std::vector<align::kernels::Code> target;
    std::vector in_query{setup_.encoding.append(queries.at(pair).letters, align::Side::query, 1, query)};
    std::vector in_target{setup_.encoding.append(targets.at(pair).letters, align::Side::target, 1, target)};
    return kernel(setup_.model_for(align::Ambiguity::none), std::move(query), std::move(in_query), std::move(target),
                  std::move(in_target), std::vector<align::kernels::Threshold>());
  }

  /// Submits one pair for alignment with traceback. If `threads` is 0, the scheduler picks the team size.
  Future<std::vector<std::uint32_t>> start(std::size_t pair, unsigned threads) const {
    return device().submit(task(align::kernels::trace_pairs, pair).threads(threads));
  }
  static std::int32_t score_of(Future<std::vector<std::uint32_t>>& traced) {
    return align::kernels::unpack(traced.get(), 1)[0].score;
  }

  /// Returns the work, threads and memory that the kernel's plan asks for.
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

  /// Returns the reference scores, which parasail computes.
  Answer expected_scores(std::size_t first, std::size_t count) const;

  std::vector<align::Sequence> queries = load_input("thesis_a");
  std::vector<align::Sequence> targets = load_input("thesis_b");

 private:
  static Device open_local_cpu() {
    DeviceOptions chosen{.pinning = Pinning::scatter_compact};
    align::register_kernels(chosen.kernels);
    return open("cpu", chosen);
  }

  align::Setup setup_;
};

}  // namespace yoke::bench
