// Registers the likelihood kernels, and divides a program's work over a team of CPU threads.

#include <algorithm>
#include <cstring>
#include <thread>

#include "kernels/implementations.hpp"
#include "kernels/subnormals.hpp"
#include "kernels/work_stealing_range.hpp"
#include "yoke/phylo/engine.hpp"
#include "yoke/team.hpp"

namespace yoke::phylo::kernels {
namespace {

using MatrixSteps = std::span<const MatrixStep>;
using Steps = std::span<const Step>;
using Bytes = std::span<const std::byte>;

std::size_t sums_bytes(const ProgramShape& shape) { return (shape.sums * sizeof(ExactSum) + 63) / 64 * 64; }

Plan plan_on_cpu(Plan plan, const ProgramShape& shape, bool resident) {
  plan.scratch_bytes = resident ? 0 : shape.matrices_bytes();
  plan.scratch_bytes_per_thread =
      sums_bytes(shape) + std::max(Execution{shape, resident}.workspace_bytes(), matrix_work_bytes(shape.states));
  return plan;
}

void run_on_cpu(Team& team, const ProgramArguments& arguments, CpuBackend backend) {
  Execution execution = arguments.execution();
  if (!execution.resident) execution.store = team.scratch().data();
  const auto sums_of = [&](unsigned member) { return reinterpret_cast<ExactSum*>(team.scratch(member).data()); };
  // Claiming work costs as much as a small matrix, so those are claimed in groups.
  const std::size_t group_size = 2048 / execution.shape.matrix_size() + 1;
  const std::size_t groups = (execution.matrix_step_count + group_size - 1) / group_size;
  WorkStealingRange matrices(groups, team.size());
  std::atomic<std::size_t> groups_done = 0;
  WorkStealingRange tiles(execution.shape.tiles, team.size());
  [[maybe_unused]] const SubnormalsFlushed flushed;
  for (unsigned member = 0; member < team.size(); ++member)
    std::fill_n(sums_of(member), execution.shape.sums, ExactSum{});
  team.run_with_helpers([&](unsigned member) {
    std::byte* workspace = team.scratch(member).data() + sums_bytes(execution.shape);
    ExactSum* sums = sums_of(member);
    matrices.run_all(team, member, [&](std::size_t group) {
      for (std::size_t i = group * group_size; i < std::min((group + 1) * group_size, execution.matrix_step_count); ++i)
        backend.compute_matrix(execution, execution.matrix_steps[i], reinterpret_cast<double*>(workspace));
      ++groups_done;
    });
    // All groups have been claimed, so this waits no longer than one takes.
    while (groups_done < groups) std::this_thread::yield();
    tiles.run_all(team, member, [&](std::size_t tile) { backend.run_tile(execution, tile, workspace, sums); });
  });
  auto* totals = reinterpret_cast<ExactSum*>(arguments.result.data());
  for (unsigned member = 0; member < team.size(); ++member) {
    for (std::size_t sum = 0; sum < execution.shape.sums; ++sum) totals[sum] += sums_of(member)[sum];
  }
}

/// Adapters that let `update` and `score` share one plan and one implementation. Their arguments differ only in that
/// `score` has no store.
struct EntryPoints {
  static auto plan(std::function<Plan(Plan, const Program&, bool resident)> with_scratch) {
    return [with_scratch = std::move(with_scratch)](ProgramShape shape, MatrixSteps matrix_steps, Steps steps,
                                                    Extent numbers, Extent data, auto... store) {
      const Program program{shape, matrix_steps, steps};
      return with_scratch(check_program(program, numbers, data, {store...}), program, sizeof...(store) > 0);
    };
  }

  template <class Runner>
  struct Function {
    void operator()(Runner& runner, ProgramShape shape, MatrixSteps matrix_steps, Steps steps,
                    std::span<const double> numbers, Bytes data, std::span<std::byte> store,
                    Result<double> result) const {
      run(runner, {{shape, matrix_steps, steps}, numbers, data, store, result.elements()});
    }
    void operator()(Runner& runner, ProgramShape shape, MatrixSteps matrix_steps, Steps steps,
                    std::span<const double> numbers, Bytes data, Result<double> result) const {
      run(runner, {{shape, matrix_steps, steps}, numbers, data, std::nullopt, result.elements()});
    }

    std::function<void(Runner&, const ProgramArguments&)> run;
  };
};

template <class... Parameters>
void add_program_kernel(Registry& registry, const Kernel<Parameters...>& kernel,
                        CpuBackend (*backend)(const ProgramShape&)) {
  Implementation<Parameters...> functions{
      .plan = EntryPoints::plan(
          [](Plan plan, const Program& program, bool resident) { return plan_on_cpu(plan, program.shape, resident); }),
      .cpu = EntryPoints::Function<Team>{[backend](Team& team, const ProgramArguments& arguments) {
        run_on_cpu(team, arguments, backend(arguments.program.shape));
      }}};
  if (const GpuFunctions gpu = gpu_functions(); gpu.run) {
    functions.cuda = EntryPoints::Function<cuda::Context>{gpu.run};
    functions.cuda_plan = EntryPoints::plan([gpu](Plan plan, const Program& program, bool resident) {
      plan.scratch_bytes = gpu.scratch_bytes(program, resident);
      return plan;
    });
  }
  registry.add(kernel, std::move(functions));
}

void copy_on_cpu(Team& /*team*/, const std::byte* from, std::size_t from_stride, std::byte* to, std::size_t to_stride,
                 std::size_t bytes, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) std::memmove(to + i * to_stride, from + i * from_stride, bytes);
}

/// Builds the `put` kernel from a back end's strided copy. Returns null if the back end is absent.
template <class Runner, class Copy>
std::function<void(Runner&, StridedRange, Bytes, std::span<std::byte>)> make_put(Copy* copy) {
  if (!copy) return nullptr;
  return [copy](Runner& runner, StridedRange range, Bytes pieces, std::span<std::byte> whole) {
    copy(runner, pieces.data(), range.bytes, whole.data() + range.offset, range.stride, range.bytes, range.count);
  };
}

/// Builds the `get` kernel from a back end's strided copy. Returns null if the back end is absent.
template <class Runner, class Copy>
std::function<void(Runner&, StridedRange, Bytes, Result<std::byte>)> make_get(Copy* copy) {
  if (!copy) return nullptr;
  return [copy](Runner& runner, StridedRange range, Bytes whole, Result<std::byte> pieces) {
    copy(runner, whole.data() + range.offset, range.stride, pieces.elements().data(), range.bytes, range.bytes,
         range.count);
  };
}

Plan plan_put(StridedRange range, Extent pieces, Extent whole) {
  check_strided_range(range, whole);
  if (pieces.size != range.bytes * range.count) throw InvalidArgument("the pieces do not fill the stripe exactly");
  return {.work = static_cast<double>(pieces.size)};
}

Plan plan_get(StridedRange range, Extent whole) {
  check_strided_range(range, whole);
  return {.work = static_cast<double>(range.bytes * range.count), .result_size = range.bytes * range.count};
}

}  // namespace

Execution ProgramArguments::execution() const {
  check_alignment(data.data(), sizeof(double));
  if (store) check_alignment(store->data(), 64);
  const ProgramShape& shape = program.shape;
  return {.shape = shape,
          .resident = store.has_value(),
          .matrix_steps = program.matrix_steps.data(),
          .matrix_step_count = program.matrix_steps.size(),
          .steps = program.steps.data(),
          .step_count = program.steps.size(),
          .numbers = numbers.data(),
          .data = data.data(),
          .store = store ? store->data() : nullptr,
          .returned_sites = shape.returns_sites != 0 ? result.data() + 2 * std::size_t{shape.sums} : nullptr};
}

void register_kernels(Registry& registry, CpuBackend (*backend)(const ProgramShape&)) {
  add_program_kernel(registry, update, backend);
  add_program_kernel(registry, score, backend);
  const GpuFunctions gpu = gpu_functions();
  registry.add(put, {.plan = plan_put, .cpu = make_put<Team>(copy_on_cpu), .cuda = make_put<cuda::Context>(gpu.copy)});
  registry.add(get, {.plan = plan_get, .cpu = make_get<Team>(copy_on_cpu), .cuda = make_get<cuda::Context>(gpu.copy)});
}

}  // namespace yoke::phylo::kernels

void yoke::phylo::register_kernels(Registry& registry) { kernels::register_kernels(registry, kernels::simd_backend); }
