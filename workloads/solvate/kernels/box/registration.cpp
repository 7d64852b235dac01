// The plans of the box's kernels, and their entry points on the CPU.

#include <fmt/format.h>

#include "kernels/box/cpu.hpp"
#include "kernels/plan.hpp"
#include "kernels/registration.hpp"

namespace yoke::solvate::kernels {
namespace {

void check_box(const BoxShape& shape, Extent parameters, Extent term_atoms) {
  check_shape(shape.system);
  if (shape.groups > shape.system.solute_atoms ||
      (std::size_t{shape.system.rotors} + 1) * shape.centres > max_cell_numbers || !(shape.cutoff > switch_width)) {
    throw InvalidArgument("the groups, the cells or the cutoff of a box are out of range");
  }
  check_size("parameters", parameters, BoxLayout(shape).parameter_count());
  check_size("term atoms", term_atoms, BoxLayout(shape).term_atom_count());
}

Plan plan_in_box(const BoxShape& shape, double evaluations, std::size_t result_size) {
  return {.work = 20 * pairs_in(shape.system) * evaluations,
          .scratch_bytes = BoxScratch::bytes_for(shape),
          .result_size = result_size};
}

Plan plan_box_evaluate(BoxShape shape, Extent parameters, Extent term_atoms, PeriodicBox /*box*/, Extent positions,
                       Extent forces) {
  check_box(shape, parameters, term_atoms);
  check_size("positions", positions, shape.system.size());
  check_size("forces", forces, shape.system.size());
  return plan_in_box(shape, 2, 1);
}

Plan plan_simulate(BoxShape shape, Extent parameters, Extent term_atoms, BoxSegment segment, Extent state) {
  check_box(shape, parameters, term_atoms);
  check_size("the state", state, BoxState::size_for(shape.system));
  if (segment.periods > max_segment_periods || segment.state >= state_count ||
      (segment.cell != no_cell && shape.centres == 0)) {
    throw InvalidArgument(fmt::format("a segment of {} periods in state {} is out of range, or its cell has no centre",
                                      segment.periods, segment.state));
  }
  return plan_in_box(shape, segment.periods * (period_steps + 2.0), segment.periods / periods_per_sample);
}

BoxEvaluateArgs box_evaluate_args(BoxShape shape, std::span<const double> parameters,
                                  std::span<const std::uint32_t> term_atoms, PeriodicBox box,
                                  std::span<const double> positions, std::span<double> forces, Result<Energy> result) {
  return {{shape, parameters.data(), term_atoms.data()},
          box.coupling,
          {positions.data(), box.edge},
          forces.data(),
          result.elements().data()};
}

SimulateArgs simulate_args(BoxShape shape, std::span<const double> parameters,
                           std::span<const std::uint32_t> term_atoms, BoxSegment segment, std::span<double> state,
                           Result<BoxSample> result) {
  return {{shape, parameters.data(), term_atoms.data()},
          segment,
          {state.data(), shape.system.slots()},
          result.elements().data()};
}

void run_in_box(const CpuBox& backend, const BoxScratch& scratch, const BoxEvaluateArgs& args) {
  backend.compute_forces(args.at, args.coupling);
  std::copy_n(scratch.forces, args.box.shape.system.size(), args.forces);
  *args.energy = box_energy(backend, args);
}

void run_in_box(const CpuBox& backend, const BoxScratch& scratch, const SimulateArgs& args) {
  Langevin langevin(backend, args, scratch);
  for (std::uint32_t period = 0; period < args.segment.periods; ++period) langevin.run_period(period);
}

/// Registers one kernel for the CPU, and for the GPU unless `on_gpu` is null. `make_args` packs its arguments.
template <class Declared, class Args, class... Given, class... Planned>
void add_box_kernel(Registry& registry, const Declared& kernel, Plan (*plan)(Planned...), Args (*make_args)(Given...),
                    CpuCode (*choose)(), void (*on_gpu)(cuda::Context&, const Args&)) {
  const auto on_cpu = [=](Team& team, Given... given) {
    const Args args = make_args(given...);
    const BoxScratch scratch(args.box.shape, team.scratch().data());
    const auto before_step = [&team] { team.throw_if_cancelled(); };
    run_in_box(CpuBox(choose(), args.box, scratch, before_step), scratch, args);
  };
  if (on_gpu) {
    registry.add(kernel,
                 {plan, on_cpu, [=](cuda::Context& context, Given... given) { on_gpu(context, make_args(given...)); }});
  } else {
    registry.add(kernel, {plan, on_cpu});
  }
}

}  // namespace

void register_box_kernels(Registry& registry, CpuCode (*choose)()) {
  add_box_kernel(registry, box_evaluate_kernel, plan_box_evaluate, box_evaluate_args, choose, gpu_code().box.evaluate);
  add_box_kernel(registry, box_simulate_kernel, plan_simulate, simulate_args, choose, gpu_code().box.simulate);
}

}  // namespace yoke::solvate::kernels
