#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "yoke/grid/machine.hpp"
#include "yoke/heat/problem.hpp"

namespace yoke::heat {

/// Adds what a device needs to hold a slab.
void register_kernels(Registry& registry);

/// How the host drives the devices. It changes no result.
enum class Strategy : std::uint8_t {
  async,      ///< One thread waits for nothing. A slab's edges go first, and travel while its interior is computed.
  barrier,    ///< A lasting thread for each device, and a barrier around each exchange.
  fork_join,  ///< New threads between any two exchanges.
};

enum class Halo : std::uint8_t {
  exact,  ///< As deep as there are steps between exchanges, and computed along. The result is that of one slab.
  stale,  ///< One plane, which keeps its values between exchanges. It is an approximation that depends on the split.
};

struct Schedule {
  static constexpr std::int64_t never = 0;

  Strategy strategy = Strategy::async;
  Halo halo = Halo::exact;
  /// In steps; `never` only for stale halos. Without one, exact halos get what suits the slabs, and stale ones 1.
  std::optional<std::int64_t> exchange_every;
};

/// Of the cells that are on no face. If any has overflowed, none of these is finite.
struct Survey {
  double mean = 0;
  double least = 0;
  double greatest = 0;
  double change = 0;  ///< The largest of the latest step.
};

/// The greatest relative error, in percent, over the cells whose exact value is not 0.
struct Deviation {
  double owned = 0;  ///< Of the field that a user gets.
  double ghost = 0;  ///< Also of the halo planes as they stand, which is the paper's measure.
};

/// A field of temperatures in slabs along z, one for each device. As with the grid, all ranks make the same calls.
class Solver {
 public:
  /// Throws, on every rank: `InvalidArgument` for a problem that is unstable or inconsistent, `BadInput` for a value
  /// in one of its fields, and `OutOfMemory` with the bytes needed.
  Solver(const grid::Machine& machine, const Problem& problem, const Schedule& schedule = {});
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// Returns when this rank's devices are done. Calling it twice gives the bits of one call for the sum.
  void advance(std::int64_t steps);

  std::int64_t steps_done() const;
  double time_step() const;
  /// The steps between exchanges; `Schedule::never` also if there is nothing to exchange.
  std::int64_t exchange_every() const;
  /// The planes of each slab, on all ranks.
  std::vector<std::int64_t> slab_planes() const;

  Survey survey() const;
  /// From a solver of the same problem on the same machine.
  Deviation deviation_from(const Solver& exact) const;

  /// The problem that goes on from here. Its fields show the devices' data as it is when they are read, which all ranks
  /// must do together. Only rank 0 gets their values.
  Problem state() const;
  std::shared_ptr<Field> temperature() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// The machine, weighted by how fast each device runs a small problem of this kind.
grid::Machine balanced(const grid::Machine& machine, const Problem& problem);

}  // namespace yoke::heat
