#include "kernels/registration.hpp"

#include "kernels/dynamics.hpp"
#include "kernels/plan.hpp"

namespace yoke::solvate {
namespace kernels {
namespace {

using Doubles = std::span<const double>;
using AtomIndices = std::span<const std::uint32_t>;

EvaluateArgs evaluate_args(SystemShape shape, Doubles parameters, AtomIndices term_atoms, Doubles positions,
                           std::span<double> forces, Result<Energies> result) {
  return {{shape, parameters.data(), term_atoms.data()}, positions.data(), forces.data(), result.elements().data()};
}

MoveArgs move_args(SystemShape shape, Doubles parameters, AtomIndices term_atoms, Move move,
                   std::span<double> positions, Result<double> result) {
  return {{shape, parameters.data(), term_atoms.data()}, move, positions.data(), {result.elements().data()}};
}

StepArgs step_args(SystemShape shape, Doubles parameters, AtomIndices term_atoms, Move move, std::uint32_t evaluation,
                   Doubles solute, Doubles start, std::span<double> trajectory, Result<double> result) {
  move.holds_solute = 1;  // in a split run, the host moves the solute
  return {{shape, parameters.data(), term_atoms.data()},
          move,
          evaluation,
          solute.data(),
          start.data(),
          {trajectory.data(), shape.slots()},
          {result.elements().data()}};
}

/// Registers one kernel for the CPU, and for the GPU unless `on_gpu` is null. `make_args` packs its arguments.
template <class Declared, class Args, class... Given, class... Planned>
void add_kernel(Registry& registry, const Declared& kernel, Plan (*plan)(SystemShape, Planned...),
                Args (*make_args)(Given...), CpuCode (*choose)(), void (*on_gpu)(cuda::Context&, const Args&)) {
  const auto on_cpu = [=](Team& team, Given... given) { run_on_cpu(choose(), team, make_args(given...)); };
  if (!on_gpu) {
    registry.add(kernel, {plan, on_cpu});
    return;
  }
  const auto plan_on_gpu = [plan](SystemShape shape, Planned... planned) {
    Plan needs = plan(shape, planned...);
    needs.scratch_bytes = gpu_code().scratch_bytes(shape);
    return needs;
  };
  registry.add(kernel,
               {plan, on_cpu, [=](cuda::Context& context, Given... given) { on_gpu(context, make_args(given...)); },
                plan_on_gpu});
}

}  // namespace

void register_kernels(Registry& registry, CpuCode (*choose)()) {
  add_kernel(registry, evaluate_kernel, plan_evaluate, evaluate_args, choose, gpu_code().evaluate);
  add_kernel(registry, move_kernel, plan_move, move_args, choose, gpu_code().move);
  add_kernel(registry, step_kernel, plan_step, step_args, choose, gpu_code().step);
  register_box_kernels(registry, choose);
}

}  // namespace kernels

void register_kernels(Registry& registry) { kernels::register_kernels(registry, kernels::simd_code); }

}  // namespace yoke::solvate
