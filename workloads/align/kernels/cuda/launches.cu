// Instantiates and launches the CUDA alignment kernels. This is the workload's only file that nvcc compiles.

#include "kernels/arena.hpp"
#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/packed.cuh"
#include "kernels/cuda/traceback.cuh"
#include "kernels/cuda/wavefront.cuh"

namespace yoke::align::kernels::gpu {
namespace {

/// Limits the size of a grid. Blocks take work until none is left, so more than can be resident would be useless.
unsigned useful_blocks(const cuda::Context& context, std::size_t wanted) {
  constexpr std::size_t blocks_per_multiprocessor = 6;
  return static_cast<unsigned>(std::min(wanted, context.multiprocessors() * blocks_per_multiprocessor));
}

/// Launches the variant of the packed kernel for `launch.quads`, which is at most `Quads`.
template <template <unsigned> class Column, template <unsigned> class Source, unsigned Quads = max_quads, class Work>
void launch_with_quads(const cuda::Context& context, const KernelParams& params, const Work& work,
                       const PackedLaunch& launch) {
  if constexpr (Quads > 1) {
    if (launch.quads < Quads) return launch_with_quads<Column, Source, Quads - 1>(context, params, work, launch);
  }
  using Scores = Source<Quads * quad_rows>;
  const unsigned blocks =
      useful_blocks(context, std::min<std::size_t>(Scores::blocks_of(work), launch.pass_rows.blocks));
  cuda::launch(context, {blocks, packed_threads, sizeof(PackedShared<Scores>)},
               score_packed<Quads * quad_rows, Column, Scores>, params, work, launch);
}

}  // namespace

void launch_packed(const cuda::Context& context, const KernelParams& params, const PairList& pairs,
                   const PackedLaunch& launch) {
  launch_with_quads<ExactColumn, TableLookup>(context, params, pairs, launch);
}

void launch_packed(const cuda::Context& context, const KernelParams& params, const SearchWork& search,
                   const PackedLaunch& launch) {
  search.takes_bounds ? launch_with_quads<BoundColumn, QueryProfile>(context, params, search, launch)
                      : launch_with_quads<ExactColumn, QueryProfile>(context, params, search, launch);
}

void launch_wavefront(const cuda::Context& context, const KernelParams& params, const SweepRegion* regions,
                      std::span<const StripId> strips, std::size_t warps, const SweepOutputs& outputs) {
  const cuda::Shape shape{useful_blocks(context, divide_up(warps, wavefront_warps)), wavefront_threads,
                          sizeof(ScoreTable)};
  cuda::launch(context, shape, outputs.matrix ? sweep_strips<true> : sweep_strips<false>, params, regions,
               strips.data(), strips.size(), outputs);
}

void launch_traceback(const cuda::Context& context, const KernelParams& params, const SweepRegion* regions,
                      std::span<PathState> paths) {
  const auto blocks = static_cast<unsigned>(divide_up(paths.size(), traceback_warps));
  cuda::launch(context, {blocks, traceback_threads, sizeof(TracebackShared)}, trace_back, params, regions, paths.data(),
               paths.size());
}

void launch_packing(const cuda::Context& context, const KernelParams& params, std::span<const PathState> paths,
                    std::uint32_t* words) {
  cuda::launch(context, {static_cast<unsigned>(paths.size()), warp_lanes}, pack_alignments, params, paths.data(),
               words);
}

}  // namespace yoke::align::kernels::gpu
