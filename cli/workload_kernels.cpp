// Lists the kernels of the scientific tools.

#include "all_kernels.hpp"
#include "yoke/align/align.hpp"
#include "yoke/heat/solver.hpp"
#include "yoke/npb/npb.hpp"
#include "yoke/phylo/engine.hpp"
#include "yoke/solvate/energy.hpp"

namespace yoke::cli {

void register_workload_kernels(Registry& registry) {
  align::register_kernels(registry);
  phylo::register_kernels(registry);
  heat::register_kernels(registry);
  solvate::register_kernels(registry);
  npb::register_kernels(registry);
}

}  // namespace yoke::cli
