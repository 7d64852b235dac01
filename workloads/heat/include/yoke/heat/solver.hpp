#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "yoke/export.h"
#include "yoke/grid/machine.hpp"
#include "yoke/heat/problem.hpp"

namespace yoke::heat {

/// Adds this library's kernels to `registry`. Every device that a `Solver` uses must have them.
YOKE_API void register_kernels(Registry& registry);

/// How the host drives the devices. All strategies give the same result.
enum class Strategy : std::uint8_t {
  async,      ///< One thread submits without waiting. Halo exchanges overlap the computing of a slab's interior.
  barrier,    ///< Each device has a persistent thread, and barriers surround each halo exchange.
  fork_join,  ///< New threads are started after each halo exchange, and joined before the next.
};

/// How a slab's halo, its copy of the neighbouring slabs' nearest planes, is treated between exchanges.
enum class Halo : std::uint8_t {
  /// The halo has one plane for each step between exchanges, and is computed along with the slab. The result is the
  /// same as with a single slab.
  exact,
  /// The halo is one plane, which keeps its values between exchanges. The result is an approximation that depends on
  /// how the grid is split.
  stale,
};

/// Says how and how often the slabs exchange their halos.
struct Schedule {
  static constexpr std::int64_t never = 0;

  Strategy strategy = Strategy::async;
  Halo halo = Halo::exact;
  /// The number of steps between exchanges. Only stale halos allow `never`. By default, exact halos get a value that
  /// suits the slabs' thickness and the devices' memory, and stale halos get 1.
  std::optional<std::int64_t> exchange_every;
};

/// Statistics of the interior cells, which are those on no face. If any cell has overflowed, none of these is finite.
struct Survey {
  double mean = 0;
  double least = 0;
  double greatest = 0;
  double change = 0;  ///< The largest absolute change of a cell in the latest step.
};

/// The largest relative error in percent, over the cells whose exact value is not 0.
struct Deviation {
  double owned = 0;  ///< Over the cells that the slabs own, which make up the result.
  double ghost = 0;  ///< Over those and the current halo planes, which is the measure of Hernández et al.
};

/// Solves a heat conduction problem with an explicit stencil. The grid is split along z into one slab for each device.
///
/// Under MPI, all ranks must make the same calls in the same order.
class YOKE_API Solver {
 public:
  /// Allocates the slabs and loads the problem's fields into them.
  ///
  /// Throws, on every rank: `InvalidArgument` if the problem is unstable or inconsistent, `BadInput` if one of its
  /// fields has a bad shape or value, and `OutOfMemory`, with the bytes needed, if a slab does not fit its device.
  Solver(const grid::Machine& machine, const Problem& problem, const Schedule& schedule = {});
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// Runs `steps` time steps, and blocks until this rank's devices have completed them.
  ///
  /// Dividing the steps among several calls gives a bit-identical result.
  void advance(std::int64_t steps);

  const grid::Machine& machine() const;
  std::int64_t steps_done() const;
  double time_step() const;
  /// Returns the number of steps between exchanges. It is also `Schedule::never` if there are no halos to exchange.
  std::int64_t exchange_every() const;
  /// Returns the number of planes in each slab, for the slabs of all ranks.
  std::vector<std::int64_t> slab_planes() const;

  Survey survey() const;
  /// Measures the error against `exact`, which must solve the same problem on the same machine.
  ///
  /// Throws `InvalidArgument` if its grid or its split differs.
  Deviation deviation_from(const Solver& exact) const;

  /// Returns the problem that continues from the current step, as `write_checkpoint` takes it.
  ///
  /// Its fields are views: they show the devices' data at the time when they are read. All ranks must read them
  /// together, and only rank 0 receives the values. It has a `latest_change` if `survey` has been called at this step.
  Problem state() const;
  /// Returns such a view of the temperature.
  std::shared_ptr<Field> temperature() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Times a small problem of the same kind on each device, and returns `machine` with those speeds as its weights.
YOKE_API grid::Machine balanced(const grid::Machine& machine, const Problem& problem);

}  // namespace yoke::heat
