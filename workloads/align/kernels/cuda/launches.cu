// Instantiates and launches the CUDA alignment kernels. This is the workload's only file that nvcc compiles.

#include <type_traits>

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

template <unsigned Quads, class Work>
void launch_with_quads(const cuda::Context& context, const KernelParams& params, const Work& work,
                       const PassRows& pass_rows, std::int32_t* scores) {
  constexpr unsigned rows = Quads * quad_rows;
  using Scores = std::conditional_t<std::is_same_v<Work, SearchWork>, QueryProfile<rows>, TableLookup<rows>>;
  const unsigned blocks = useful_blocks(context, std::min<std::size_t>(Scores::blocks_of(work), pass_rows.blocks));
  cuda::launch(context, {blocks, packed_threads, sizeof(PackedShared<Scores>)}, score_packed<rows, Scores>, params,
               work, pass_rows, scores);
}

}  // namespace

template <class Work>
void launch_packed(const cuda::Context& context, const KernelParams& params, unsigned quads, const Work& work,
                   const PassRows& pass_rows, std::int32_t* scores) {
  const std::array<decltype(&launch_with_quads<1, Work>), max_quads> launches{
      launch_with_quads<1, Work>, launch_with_quads<2, Work>, launch_with_quads<3, Work>, launch_with_quads<4, Work>};
  launches.at(quads - 1)(context, params, work, pass_rows, scores);
}

template void launch_packed(const cuda::Context&, const KernelParams&, unsigned, const PairList&, const PassRows&,
                            std::int32_t*);
template void launch_packed(const cuda::Context&, const KernelParams&, unsigned, const SearchWork&, const PassRows&,
                            std::int32_t*);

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
