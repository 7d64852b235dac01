#include "kernels/cuda/task_context.hpp"

namespace yoke::align::kernels::gpu {
namespace {

/// Returns the score table with the scores of the padding. Along a boundary with free gaps, padding scores 0, so that
/// the boundary's zeros pass on diagonally. Along any other boundary it must score no better than a gap.
ScoreTable table_of(const Rules& rules, const KernelParams& params) {
  ScoreTable table{};
  for (std::size_t code = 0; code < code_count; ++code) {
    std::copy_n(rules.scores[code].begin(), code_count, &table[code * table_stride]);
    table[code * table_stride + gpu_pad_code] = params.left_is_free() ? 0 : -rules.open;
    table[std::size_t{gpu_pad_code} * table_stride + code] = params.top_is_free() ? 0 : -rules.open;
  }
  return table;
}

}  // namespace

TaskContext::TaskContext(cuda::Context& cuda_context, const Rules& task_rules)
    : context(cuda_context),
      rules(task_rules),
      arena_(context.scratch()),
      params_{rules.mode, rules.open, rules.extend} {
  const ScoreTable table = table_of(rules, params_);
  params_.table = upload(std::span(&table, 1), arena_).data();
  params_.status = arena_.take<TaskStatus>(1);
  params_.stop_flag = context.stop_flag();
  context.zero(params_.status, 1);
}

const KernelParams& TaskContext::prepare_launch() const {
  context.throw_if_cancelled();
  context.zero(&params_.status->tickets, 1);
  return params_;
}

TaskStatus TaskContext::await() const {
  const TaskStatus status = context.read(params_.status);
  context.throw_if_cancelled();
  check_code(status.bad_code);
  return status;
}

}  // namespace yoke::align::kernels::gpu
