// The GPU's kernels and their launches.
//
// For a droplet, one launch runs a whole trajectory, with a phase for each force evaluation.

#include "kernels/cuda/box.cuh"
#include "kernels/cuda/tile.cuh"
#include "kernels/plan.hpp"
#include "kernels/torsion_cell.hpp"
#include "yoke/cuda_phases.hpp"

namespace yoke::solvate::kernels {
namespace gpu {
namespace {

using EnergyRow = std::array<double, energy_count>;

/// Divides a task's scratch memory into a trajectory, the tiles' energies at its two ends, the rotors' angles at its
/// end, and progress counters.
struct GpuScratch {
  static std::size_t bytes_for(const SystemShape& shape) {
    return TrajectoryState::size_for(shape) * sizeof(double) + std::size_t{2} * tiles_of(shape) * sizeof(EnergyRow) +
           shape.rotors * sizeof(double) + sizeof(cuda::PhaseCounters);
  }

  GpuScratch(const cuda::Context& context, const SystemShape& shape)
      : tiles(tiles_of(shape)),
        trajectory{reinterpret_cast<double*>(context.scratch().data()), shape.slots()},
        energy_rows(reinterpret_cast<EnergyRow*>(trajectory.data + TrajectoryState::size_for(shape))),
        rotor_angles(reinterpret_cast<double*>(energy_rows + std::size_t{2} * tiles)),
        progress(reinterpret_cast<cuda::PhaseCounters*>(rotor_angles + shape.rotors)) {}

  constexpr EnergyRow& energy_row(std::uint32_t evaluation, unsigned tile) const {
    return energy_rows[(evaluation == 0 ? 0 : tiles) + tile];
  }

  /// Sums the energies of all tiles, for the first evaluation or the last.
  __device__ Energies total(std::uint32_t evaluation) const {
    Energies sum;
    for (unsigned tile = 0; tile < tiles; ++tile) {
#pragma unroll
      for (unsigned term = 0; term < term_count; ++term) sum.energy.terms[term] += energy_row(evaluation, tile)[term];
      sum.kinetic += energy_row(evaluation, tile)[term_count];
    }
    return sum;
  }

  unsigned tiles;
  TrajectoryState trajectory;
  EnergyRow* energy_rows;
  double* rotor_angles;
  cuda::PhaseCounters* progress;
};

/// The arguments of a launch that runs `count` force evaluations of a move, from number `first` on.
struct LaunchArgs {
  ForceFieldView force_field;
  Move move;
  GpuScratch scratch;
  TrajectoryState trajectory;
  std::uint32_t first;
  std::uint32_t count;
  bool with_solute_terms;
  /// If this is not null, it receives the forces on the first `force_slots` slots.
  double* forces;
  std::size_t force_slots;
};

template <class Real>
__global__ void __launch_bounds__(block_threads) run_evaluations(const __grid_constant__ LaunchArgs launch_args) {
  const GpuScratch& scratch = launch_args.scratch;
  auto& shared = cuda::shared_memory<BlockMemory<Real>>();
  for (cuda::PhaseQueue queue(scratch.progress, launch_args.count, scratch.tiles, shared.ticket); queue.next();) {
    const unsigned index = queue.tile();
    const std::uint32_t evaluation = launch_args.first + queue.phase();
    const TileArgs args{launch_args.force_field, launch_args.trajectory.positions(evaluation),
                        launch_args.with_solute_terms, is_first_or_last(launch_args.move, evaluation)};
    Tile<Real> tile(args, index);
    tile.evaluate([&](unsigned axis, std::size_t slot, double force) {
      if (slot < launch_args.force_slots) launch_args.forces[axis * launch_args.force_slots + slot] = force;
      return kick_and_drift(launch_args.move, launch_args.trajectory, evaluation, axis, slot, force);
    });
    if (args.with_energy && threadIdx.x < energy_count)
      scratch.energy_row(evaluation, index)[threadIdx.x] = tile.energy_sum(threadIdx.x);
  }
}

/// Begins the trajectory at the positions `start`, and then overwrites the solute's positions with `solute`. Either
/// step is skipped if its pointer is null.
__global__ void prepare(const __grid_constant__ LaunchArgs launch_args, const double* start, const double* solute) {
  const SystemShape& shape = launch_args.force_field.shape;
  const std::size_t slot = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (slot >= shape.slots()) return;
  if (start) {
    begin_trajectory(launch_args.force_field, launch_args.move, start, launch_args.trajectory, slot);
    // Initialise the second array of positions too, since no tile writes its padding.
    copy_slot(slot, start, shape.slots(), launch_args.trajectory.positions(1), shape.slots());
  }
  if (solute && slot < shape.solute_atoms) {
    copy_slot(slot, solute, shape.solute_slots(), launch_args.trajectory.positions(launch_args.first), shape.slots());
  }
}

__global__ void sum_energies(GpuScratch scratch, std::uint32_t evaluation, Energies* energies) {
  *energies = scratch.total(evaluation);
}

/// Does the Metropolis test, keeps the new positions if it accepts them, and fills the reply. It runs as one block.
__global__ void __launch_bounds__(block_threads)
    finish_move(const __grid_constant__ MoveArgs args, GpuScratch scratch) {
  const SystemShape& shape = args.force_field.shape;
  const TorsionCell cell(args.force_field, args.move.cell);
  for (std::size_t rotor = threadIdx.x; rotor < cell.rotors(); rotor += block_threads) {
    scratch.rotor_angles[rotor] = cell.angle_of(rotor, scratch.trajectory.positions(args.move.steps));
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    args.reply.head() = metropolis_test(args.move, scratch.total(0), scratch.total(args.move.steps),
                                        cell.contains(scratch.rotor_angles));
  }
  __syncthreads();
  const bool is_accepted = args.reply.head().is_accepted != 0;
  for (std::size_t slot = threadIdx.x; slot < shape.slots(); slot += block_threads) {
    if (is_accepted) {
      copy_slot(slot, scratch.trajectory.positions(args.move.steps), shape.slots(), args.positions, shape.slots());
    }
    if (slot < shape.solute_atoms) {
      copy_slot(slot, args.positions, shape.slots(), args.reply.solute(), shape.solute_slots());
    }
  }
}

void launch_prepare(const cuda::Context& context, const LaunchArgs& launch_args, const double* start,
                    const double* solute) {
  const auto blocks = static_cast<unsigned>((launch_args.trajectory.slots + block_threads - 1) / block_threads);
  cuda::launch(context, {blocks, block_threads}, prepare, launch_args, start, solute);
}

void launch_evaluations(const cuda::Context& context, const LaunchArgs& launch_args) {
  const bool is_single = launch_args.force_field.shape.precision == Precision::single;
  context.zero(launch_args.scratch.progress, 1);
  cuda::launch(
      context,
      {launch_args.scratch.tiles, block_threads, is_single ? sizeof(BlockMemory<float>) : sizeof(BlockMemory<double>)},
      is_single ? run_evaluations<float> : run_evaluations<double>, launch_args);
}

/// Computes the forces as the first evaluation of a quench, which starts at rest and so needs no random velocities.
void evaluate(cuda::Context& context, const EvaluateArgs& args) {
  const SystemShape& shape = args.force_field.shape;
  const GpuScratch scratch(context, shape);
  const LaunchArgs launch_args{
      args.force_field, {.purpose = MovePurpose::quench}, scratch, scratch.trajectory, 0, 1, true, args.forces,
      shape.slots()};
  context.zero(args.forces, shape.size());
  launch_prepare(context, launch_args, args.positions, nullptr);
  launch_evaluations(context, launch_args);
  cuda::launch(context, {}, sum_energies, scratch, 0, args.energies);
}

void move(cuda::Context& context, const MoveArgs& args) {
  const GpuScratch scratch(context, args.force_field.shape);
  // A long move is divided into launches of a fraction of a second, so that it can be cancelled between them.
  const auto max_evaluations =
      static_cast<std::uint32_t>(std::clamp(2e10 / (pairs_in(args.force_field.shape) + 1), 1.0, 1e4));
  LaunchArgs launch_args{args.force_field, args.move, scratch, scratch.trajectory, 0, 0, true, nullptr, 0};
  launch_prepare(context, launch_args, args.positions, nullptr);
  for (; launch_args.first <= args.move.steps; launch_args.first += launch_args.count) {
    if (launch_args.first > 0) {
      context.read(scratch.progress);
      context.throw_if_cancelled();
    }
    launch_args.count = std::min(max_evaluations, args.move.steps + 1 - launch_args.first);
    launch_evaluations(context, launch_args);
  }
  cuda::launch(context, {1, block_threads}, finish_move, args, scratch);
}

void step(cuda::Context& context, const StepArgs& args) {
  const SystemShape& shape = args.force_field.shape;
  const GpuScratch scratch(context, shape);
  const LaunchArgs launch_args{args.force_field,    args.move, scratch, args.trajectory,
                               args.evaluation,     1,         false,   args.reply.solute(),
                               shape.solute_slots()};
  launch_prepare(context, launch_args, args.evaluation == 0 ? args.start : nullptr, args.solute);
  launch_evaluations(context, launch_args);
  if (is_first_or_last(args.move, args.evaluation))
    cuda::launch(context, {}, sum_energies, scratch, args.evaluation, &args.reply.head());
}

__global__ void __launch_bounds__(max_box_threads, 1)
    evaluate_box(const __grid_constant__ BoxEvaluateArgs args, const __grid_constant__ BoxScratch scratch) {
  const GpuBox backend(args.box, scratch);
  backend.for_each(args.box.shape.system.size(), [&](std::size_t index) { scratch.forces[index] = 0; });
  backend.compute_forces(args.at, args.coupling);
  backend.for_each(args.box.shape.system.size(),
                   [&](std::size_t index) { args.forces[index] = scratch.forces[index]; });
  const Energy energy = box_energy(backend, args);
  if (threadIdx.x == 0) *args.energy = energy;
}

__global__ void __launch_bounds__(max_box_threads, 1)
    simulate_box(const __grid_constant__ SimulateArgs args, const __grid_constant__ BoxScratch scratch,
                 std::uint32_t first_period, std::uint32_t end_period) {
  const GpuBox backend(args.box, scratch);
  Langevin langevin(backend, args, scratch);
  for (std::uint32_t period = first_period; period < end_period; ++period) langevin.run_period(period);
}

cuda::Shape box_launch_shape(const BoxView& box) { return {1, box_threads(box.shape.system), sizeof(WarpEnergies)}; }

void launch_box_evaluation(cuda::Context& context, const BoxEvaluateArgs& args) {
  cuda::launch(context, box_launch_shape(args.box), evaluate_box, args, {args.box.shape, context.scratch().data()});
}

void launch_simulation(cuda::Context& context, const SimulateArgs& args) {
  const BoxScratch scratch(args.box.shape, context.scratch().data());
  context.zero(scratch.trial_positions, args.box.shape.system.size());
  // A segment is divided into launches of a fraction of a second, so that it can be cancelled between them.
  const auto periods = static_cast<std::uint32_t>(std::clamp(2e7 / (pairs_in(args.box.shape.system) + 1), 1.0, 100.0));
  for (std::uint32_t first = 0; first < args.segment.periods; first += periods) {
    if (first > 0) {
      context.read(scratch.forces);
      context.throw_if_cancelled();
    }
    cuda::launch(context, box_launch_shape(args.box), simulate_box, args, scratch, first,
                 std::min(first + periods, args.segment.periods));
  }
}

}  // namespace
}  // namespace gpu

GpuCode gpu_code() {
  return {gpu::GpuScratch::bytes_for,
          gpu::evaluate,
          gpu::move,
          gpu::step,
          {gpu::launch_box_evaluation, gpu::launch_simulation}};
}

}  // namespace yoke::solvate::kernels
