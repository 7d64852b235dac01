#include "kernels/registration.hpp"

#include "kernels/dynamics.hpp"
#include "kernels/plan.hpp"

namespace yoke::solvate {
namespace kernels {
namespace {

using Numbers = std::span<const double>;
using Members = std::span<const std::uint32_t>;

EvaluateJob evaluate_job(Shape shape, Numbers numbers, Members members, Numbers positions, std::span<double> forces,
                         Result<Tally> result) {
  return {{shape, numbers.data(), members.data()}, positions.data(), forces.data(), result.elements().data()};
}

MoveJob move_job(Shape shape, Numbers numbers, Members members, Move move, std::span<double> positions,
                 Result<double> result) {
  return {{shape, numbers.data(), members.data()}, move, positions.data(), {result.elements().data()}};
}

StepJob step_job(Shape shape, Numbers numbers, Members members, Move move, std::uint32_t evaluation, Numbers solute,
                 Numbers start, std::span<double> flight, Result<double> result) {
  move.holds_solute = 1;  // the host moves it
  return {{shape, numbers.data(), members.data()},
          move,
          evaluation,
          solute.data(),
          start.data(),
          {flight.data(), shape.places()},
          {result.elements().data()}};
}

template <class Declared, class Job, class... Given, class... Planned>
void add_kernel(Registry& registry, const Declared& kernel, Plan (*plan)(Shape, Planned...), Job (*job_of)(Given...),
                CpuCode (*choose)(), void (*on_gpu)(cuda::Context&, const Job&)) {
  const auto on_cpu = [=](Team& team, Given... given) { run_on_cpu(choose(), team, job_of(given...)); };
  if (!on_gpu) {
    registry.add(kernel, {plan, on_cpu});
    return;
  }
  const auto plan_on_gpu = [plan](Shape shape, Planned... planned) {
    Plan needs = plan(shape, planned...);
    needs.scratch_bytes = gpu_code().scratch_bytes(shape);
    return needs;
  };
  registry.add(
      kernel,
      {plan, on_cpu, [=](cuda::Context& context, Given... given) { on_gpu(context, job_of(given...)); }, plan_on_gpu});
}

}  // namespace

void register_kernels(Registry& registry, CpuCode (*choose)()) {
  add_kernel(registry, evaluate_kernel, plan_evaluate, evaluate_job, choose, gpu_code().evaluate);
  add_kernel(registry, move_kernel, plan_move, move_job, choose, gpu_code().move);
  add_kernel(registry, step_kernel, plan_step, step_job, choose, gpu_code().step);
}

}  // namespace kernels

void register_kernels(Registry& registry) { kernels::register_kernels(registry, kernels::simd_code); }

}  // namespace yoke::solvate
