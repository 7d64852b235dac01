#include "kernels/implementations.hpp"

#include "kernels/cuda/scores.hpp"
#include "kernels/cuda/traceback_host.hpp"

namespace yoke::align::kernels {
namespace gpu {
namespace {

/// Adds a CUDA plan and entry point to `kernel`. The plan first runs the CPU's plan, so `need` and `compute` see only
/// validated arguments. A GPU computes whole matrices, so it has no use for thresholds.
template <class Element>
void extend(AlignImplementation<Element>& kernel, ScratchNeed (*need)(const Rules&, const TaskSequences&),
            void (*compute)(const TaskContext&, const TaskSequences&, Result<Element>)) {
  using Models = std::span<const Model>;
  using SequenceRanges = std::span<const SequenceRange>;
  using Thresholds = std::span<const Threshold>;
  kernel.cuda_plan = [on_cpu = kernel.plan, need](Models models, Extent query_codes, SequenceRanges queries,
                                                  Extent target_codes, SequenceRanges targets, Thresholds thresholds) {
    const Plan plan = on_cpu(models, query_codes, queries, target_codes, targets, thresholds);
    const std::size_t bytes = need(Rules(models[0]), {queries, targets}).within(models[0].scratch_goal_bytes);
    return Plan{.work = plan.work, .scratch_bytes = TaskContext::own_bytes + bytes, .result_size = plan.result_size};
  };
  kernel.cuda = [compute](cuda::Context& context, Models models, Codes query_codes, SequenceRanges queries,
                          Codes target_codes, SequenceRanges targets, Thresholds /*thresholds*/,
                          Result<Element> result) {
    const Rules rules(models[0]);
    compute(TaskContext(context, rules), {queries, targets, query_codes.data(), target_codes.data()}, result);
  };
}

}  // namespace
}  // namespace gpu

void extend_to_gpus(Implementations& kernels) {
  using namespace gpu;
  extend(kernels.score_all, scratch_for_all_scores, compute_all_scores);
  extend(kernels.bound_all, scratch_for_all_scores, compute_all_bounds);
  // An empty result is a valid one of `find_windows`.
  kernels.find_windows.cuda_plan = [](auto... /*arguments*/) { return Plan(); };
  kernels.find_windows.cuda = [](cuda::Context& /*context*/, auto... /*arguments*/) {};
  extend(kernels.score_pairs, scratch_for_pair_scores, compute_pair_scores);
  extend(kernels.trace_pairs, scratch_for_traces, compute_traces);
  extend(kernels.score_matrix, scratch_for_matrix, compute_matrix);
}

}  // namespace yoke::align::kernels
