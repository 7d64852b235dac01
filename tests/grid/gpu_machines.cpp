// Runs the `EveryMachine` tests on a GPU alone, on several GPU devices, and on GPUs mixed with a CPU.

#include "grid/every_machine.hpp"

namespace yoke::testing {

INSTANTIATE_TEST_SUITE_P(Grid, EveryMachine,
                         ::testing::Values(MachineKind{"gpu", {"cuda:0"}, 2},
                                           MachineKind{"gpus", {"cuda:0", "cuda:0", "cuda:0"}, 4},
                                           MachineKind{"mixed", {"cuda:0", "cpu", "cuda:0"}, 2}),
                         EveryMachine::name_of);

}  // namespace yoke::testing
