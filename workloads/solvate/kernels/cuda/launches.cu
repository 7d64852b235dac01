// A whole trajectory is one launch. Its blocks draw tickets, each for one tile of one evaluation, and wait until all
// tiles of the evaluation before are done. A ticket depends only on earlier ones, which running blocks hold; so no
// number of chains beside it can stall a launch, as they could one that needs all its blocks at once.

#include "kernels/cuda/tile.cuh"
#include "kernels/plan.hpp"

namespace yoke::solvate::kernels {
namespace gpu {
namespace {

using TallyRow = std::array<double, tally_size>;

struct Scratch {
  static std::size_t bytes_for(const Shape& shape) {
    return Flight::size_for(shape) * sizeof(double) + std::size_t{2} * tiles_of(shape) * sizeof(TallyRow) +
           (tiles_of(shape) + 1) * sizeof(unsigned);
  }

  Scratch(const cuda::Context& context, const Shape& shape)
      : tiles(tiles_of(shape)),
        flight{reinterpret_cast<double*>(context.scratch().data()), shape.places()},
        tallies(reinterpret_cast<TallyRow*>(flight.numbers + Flight::size_for(shape))),
        progress(reinterpret_cast<unsigned*>(tallies + std::size_t{2} * tiles)) {}

  constexpr TallyRow& tally_of(std::uint32_t evaluation, unsigned tile) const {
    return tallies[(evaluation == 0 ? 0 : tiles) + tile];
  }

  /// Over all tiles, for the first evaluation or the last.
  __device__ Tally total(std::uint32_t evaluation) const {
    Tally sum;
    for (unsigned tile = 0; tile < tiles; ++tile) {
#pragma unroll
      for (unsigned term = 0; term < term_count; ++term) sum.energy.terms[term] += tally_of(evaluation, tile)[term];
      sum.kinetic += tally_of(evaluation, tile)[term_count];
    }
    return sum;
  }

  unsigned tiles;
  Flight flight;
  TallyRow* tallies;
  /// How many of the launch's evaluations each tile has done, and then the next ticket.
  unsigned* progress;
};

/// Some evaluations of a move.
struct Stretch {
  Model model;
  Move move;
  Scratch scratch;
  Flight flight;
  std::uint32_t first;
  std::uint32_t count;
  bool with_solute_terms;
  /// Unless null, these get the forces on the places below `force_places`.
  double* forces;
  std::size_t force_places;
};

template <class Real>
__global__ void __launch_bounds__(block_threads) fly(const __grid_constant__ Stretch stretch) {
  const Scratch& scratch = stretch.scratch;
  auto& shared = cuda::shared_memory<Shared<Real>>();
  while (true) {
    if (threadIdx.x == 0) shared.ticket = atomicAdd(&scratch.progress[scratch.tiles], 1U);
    __syncthreads();
    const unsigned done = shared.ticket / scratch.tiles;
    const unsigned index = shared.ticket % scratch.tiles;
    if (done >= stretch.count) return;
    for (unsigned other = threadIdx.x; other < scratch.tiles; other += block_threads) {
      while (cuda::load_acquire(&scratch.progress[other]) < done) __nanosleep(40);
    }
    __syncthreads();

    const std::uint32_t evaluation = stretch.first + done;
    const Evaluating job{stretch.model, stretch.flight.positions(evaluation), stretch.with_solute_terms,
                         is_end(stretch.move, evaluation)};
    Tile<Real> tile(job, index);
    tile.evaluate([&](unsigned axis, std::size_t place, double force) {
      if (place < stretch.force_places) stretch.forces[axis * stretch.force_places + place] = force;
      return leap(stretch.move, stretch.flight, evaluation, axis, place, force);
    });
    if (job.tallies && threadIdx.x < tally_size)
      scratch.tally_of(evaluation, index)[threadIdx.x] = tile.tally(threadIdx.x);
    if (threadIdx.x == 0) cuda::store_release(&scratch.progress[index], done + 1);
  }
}

/// Takes off from `start`, and then puts the solute at `solute`. Either may be null.
__global__ void prepare(const __grid_constant__ Stretch stretch, const double* start, const double* solute) {
  const Shape& shape = stretch.model.shape;
  const std::size_t place = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (place >= shape.places()) return;
  if (start) {
    take_off(stretch.model, stretch.move, start, stretch.flight, place);
    // No tile writes the padding.
    copy_place(place, start, shape.places(), stretch.flight.positions(1), shape.places());
  }
  if (solute && place < shape.solute_atoms) {
    copy_place(place, solute, shape.solute_places(), stretch.flight.positions(stretch.first), shape.places());
  }
}

__global__ void report(Scratch scratch, std::uint32_t evaluation, Tally* tally) { *tally = scratch.total(evaluation); }

/// One block.
__global__ void __launch_bounds__(block_threads) conclude(const __grid_constant__ MoveJob job, Scratch scratch) {
  const Shape& shape = job.model.shape;
  if (threadIdx.x == 0) job.reply.head() = verdict_on(job.move, scratch.total(0), scratch.total(job.move.steps));
  __syncthreads();
  const bool is_accepted = job.reply.head().is_accepted != 0;
  for (std::size_t place = threadIdx.x; place < shape.places(); place += block_threads) {
    if (is_accepted) {
      copy_place(place, scratch.flight.positions(job.move.steps), shape.places(), job.positions, shape.places());
    }
    if (place < shape.solute_atoms) {
      copy_place(place, job.positions, shape.places(), job.reply.solute(), shape.solute_places());
    }
  }
}

void launch_prepare(const cuda::Context& context, const Stretch& stretch, const double* start, const double* solute) {
  const auto blocks = static_cast<unsigned>((stretch.flight.places + block_threads - 1) / block_threads);
  cuda::launch(context, {blocks, block_threads}, prepare, stretch, start, solute);
}

void launch_fly(const cuda::Context& context, const Stretch& stretch) {
  const bool is_single = stretch.model.shape.precision == Precision::single;
  context.zero(stretch.scratch.progress, stretch.scratch.tiles + 1);
  cuda::launch(context,
               {stretch.scratch.tiles, block_threads, is_single ? sizeof(Shared<float>) : sizeof(Shared<double>)},
               is_single ? fly<float> : fly<double>, stretch);
}

/// As the first evaluation of a quench, which begins at rest.
void evaluate(cuda::Context& context, const EvaluateJob& job) {
  const Shape& shape = job.model.shape;
  const Scratch scratch(context, shape);
  const Stretch stretch{job.model,     {.purpose = Purpose::quench}, scratch, scratch.flight, 0, 1, true, job.forces,
                        shape.places()};
  context.zero(job.forces, shape.size());
  launch_prepare(context, stretch, job.positions, nullptr);
  launch_fly(context, stretch);
  cuda::launch(context, {}, report, scratch, 0, job.tally);
}

void move(cuda::Context& context, const MoveJob& job) {
  const Scratch scratch(context, job.model.shape);
  // A long move is cut into launches of a fraction of a second, between which it can be cancelled.
  const auto most = static_cast<std::uint32_t>(std::clamp(2e10 / (pairs_in(job.model.shape) + 1), 1.0, 1e4));
  Stretch stretch{job.model, job.move, scratch, scratch.flight, 0, 0, true, nullptr, 0};
  launch_prepare(context, stretch, job.positions, nullptr);
  for (; stretch.first <= job.move.steps; stretch.first += stretch.count) {
    if (stretch.first > 0) {
      context.read(scratch.progress);
      context.throw_if_cancelled();
    }
    stretch.count = std::min(most, job.move.steps + 1 - stretch.first);
    launch_fly(context, stretch);
  }
  cuda::launch(context, {1, block_threads}, conclude, job, scratch);
}

void step(cuda::Context& context, const StepJob& job) {
  const Shape& shape = job.model.shape;
  const Scratch scratch(context, shape);
  const Stretch stretch{
      job.model, job.move, scratch, job.flight, job.evaluation, 1, false, job.reply.solute(), shape.solute_places()};
  launch_prepare(context, stretch, job.evaluation == 0 ? job.start : nullptr, job.solute);
  launch_fly(context, stretch);
  if (is_end(job.move, job.evaluation)) cuda::launch(context, {}, report, scratch, job.evaluation, &job.reply.head());
}

}  // namespace
}  // namespace gpu

GpuCode gpu_code() { return {gpu::Scratch::bytes_for, gpu::evaluate, gpu::move, gpu::step}; }

}  // namespace yoke::solvate::kernels
