#pragma once

// Small jobs that together call every kernel of `yoke serve`. Their calls are the seeds of kernel_arguments.cpp.

#include <random>

#include "all_kernels.hpp"
#include "bench/offload_kernels.hpp"
#include "check/checks.hpp"
#include "grid/copy_kernels.hpp"
#include "hydration/protocol.hpp"
#include "server_kernel.hpp"
#include "yoke/align/align.hpp"
#include "yoke/phylo/engine.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::fuzz {

using Job = std::function<void(const Device&)>;

/// Maps reads to a target that is long enough for seeds and thresholds.
inline void map_reads(const Device& device) {
  std::minstd_rand random;
  std::string genome(20'000, ' ');
  for (char& base : genome) base = "ACGT"[random() % 4];
  const align::Aligner aligner(
      device,
      {.scoring = {align::Substitution::match_mismatch(2, -3, align::Alphabet::nucleotide), 5, 2}, .mapping = true});
  const std::string with_gap = genome.substr(900, 60) + genome.substr(963, 50);
  align::Database(aligner, *align::list_sequences({{"genome", genome}}))
      .search(*align::list_sequences({{"exact", genome.substr(70, 100)}, {"gapped", with_gap}}), 1, [](auto&&) {});
  aligner.score_matrix(with_gap, genome.substr(880, 150));
}

/// Uses the steps of a likelihood program that a `Scorer` does not, and copies buffers in both directions.
inline void use_engine(const Device& device, std::size_t states, Precision precision) {
  phylo::Engine engine(device, {states, 2, 9, 2, 4, 3, 2, precision});
  const std::vector<double> square(states * states, 0.2);
  const std::vector<double> vector(states, 0.2);
  const std::vector<double> halves(2, 0.5);
  for (const unsigned tip : {0, 1}) engine.set_tip(tip, std::vector<int>(9, 1));
  engine.set_partials(3, std::vector<double>(9 * states, 0.2));
  engine.set_matrix(2, std::vector<double>(2 * states * states, 0.2));
  engine.update_matrices({square, square, vector}, halves, std::vector{0U, 1U}, halves);
  engine.clear_scale(1);
  engine.update_partials({2, {0, 0}, {1, 1}, 0, {}, 1});
  engine.update_partials({5, {2, 0}, {3, 1}, {}, 0});
  engine.update_pre_order_partials({4, {3, 0}, {1, 1}});
  engine.remove_scale(0, 1);
  engine.log_likelihood(std::array{phylo::Engine::Term{2, {{3, 2}}, halves, vector, 1}});
  const std::array edges{phylo::Engine::Edge{4, 2, {}, 2}, phylo::Engine::Edge{4, 0, {}, 2}};
  engine.derivatives(edges, halves);
  engine.cross_products(edges, halves, halves, halves);
  engine.partials(2);
}

/// Simulates a box with only its first waters, because a whole one would be cancelled before its first sample.
inline void simulate_few_waters(const Device& device, const solvate::HydrationSystem& system) {
  using namespace solvate::kernels;
  const SystemShape& whole = system.tables.shape.system;
  BoxShape shape = system.tables.shape;
  shape.system.waters = 5;
  const std::vector<double> first = system.first_state_of(0);
  std::vector<double> state(BoxState::size_for(shape.system));
  for (std::size_t atom = 0; atom < shape.system.atoms(); ++atom) {
    for (const std::size_t axis : {0, 1, 2})
      state[axis * shape.system.slots() + shape.system.slot_of(atom)] =
          first[axis * whole.slots() + whole.slot_of(atom)];
  }
  state.back() = first.back();
  BoxSegment segment = system.segment_of(0, solvate::warm_up_segments, 0);
  segment.periods = periods_per_sample;
  device.run(box_simulate_kernel, shape, device.upload(system.tables.parameters),
             device.upload(system.tables.term_atoms), segment, device.upload(state));
}

/// Samples two conformers, so that the moves have cells.
inline void sample_butanol(const Device& device, bool split) {
  const solvate::Molecule butanol = solvate::read_prmtop(YOKE_SOURCE_DIR "/demo/simulated_butanol.prmtop");
  const auto conformers = solvate::read_coordinates(YOKE_SOURCE_DIR "/demo/simulated_butanol.pdb", butanol);
  solvate::Sampler(butanol, conformers,
                   {.waters = 3, .chains = 2, .trajectory_steps = 4, .warm_up_steps = 0, .split = split})
      .run(device, {8});
  if (!split) simulate_few_waters(device, {butanol, conformers, {}});
}

inline void copy_boxes(const Device& device) {
  using namespace grid::detail;
  const auto whole = device.allocate<std::byte>(1024);
  const std::vector<BoxCopy> boxes{{{2, 2, 3}, 8, {8, {400, 100, 16}}, {0, {48, 24, 8}}},
                                   {{1, 1, 1}, 64, {800, {}}, {96, {}}}};
  device.run(copy_kernel, std::vector(boxes), whole, device.allocate<std::byte>(200));
  device.run(pack_kernel, std::vector(boxes), whole);
}

inline void run_bench_kernels(const Device& device) {
  const auto columns = [&](std::size_t count) { return device.allocate<float>(4 * count); };
  device.run(cli::empty_kernel);
  device.run(kernel_of(cli::Operation::triad), 4U, columns(1), columns(3), columns(1), columns(3), columns(3));
  device.run(cli::blas_name_kernel);
}

inline std::vector<Job> sample_jobs() {
  std::vector<Job> jobs{map_reads, copy_boxes, run_bench_kernels};
  const auto add = [&](auto job, auto... arguments) {
    jobs.emplace_back([=](const Device& device) { job(device, arguments...); });
  };
  for (const auto checks : {cli::alignment_checks, cli::likelihood_checks, cli::heat_checks, cli::solvation_checks}) {
    for (const cli::Check& check : checks()) {
      for (const int size : {0, 1}) jobs.emplace_back(check.job_of(size).run);
    }
  }
  for (const std::size_t states : {2, 4, 21})
    add(use_engine, states, states == 4 ? Precision::single : Precision::full);
  for (const bool split : {false, true}) add(sample_butanol, split);
  using enum npb::Benchmark;
  for (const auto benchmark : {ep, mg, bt, sp, lu})
    add(npb::run_as_one_task, npb::Problem{benchmark, benchmark == ep ? 12 : 8, 1, 0.01});
  return jobs;
}

}  // namespace yoke::fuzz
