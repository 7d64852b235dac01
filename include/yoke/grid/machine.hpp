#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "yoke/export.h"
#include "yoke/pool.hpp"

namespace yoke::grid {

class Machine;

/// Chooses a machine's devices and weights. Empty lists are filled from the environment, so a program needs no
/// command-line options of its own.
struct MachineOptions {
  /// This rank's devices, as `open_pool` takes them; `SPEC@2.5` gives a device a weight. The default is `YOKE_DEVICES`,
  /// or else `cpu`. Ranks on one host divide the cores of a plain `cpu` and are assigned its GPUs round-robin. Only
  /// rank 0 connects to servers.
  std::vector<std::string> devices;
  /// One weight for each rank; 0 leaves a rank idle. The default is `YOKE_RANK_WEIGHTS`, or else the sum of the weights
  /// of each rank's devices.
  std::vector<double> rank_weights;
  /// The options with which each device is opened.
  DeviceOptions device;
};

/// A second base class of each `Error` that all ranks throw together. Catch it to have only one rank print the error.
struct YOKE_API SharedError {
  unsigned rank = 0;  ///< The rank of this process, which need not be the one that failed.
};

/// Registers the kernels that a device needs to hold arrays. A machine does this for the devices that it opens, so call
/// it only for a server or for a `Pool` of your own.
YOKE_API void register_kernels(Registry& registry);

namespace detail {
struct GridContext;
/// Implements `adopt` of yoke/mpi.hpp. It takes the communicator's Fortran handle, so that this header needs no mpi.h.
YOKE_API Machine adopt_communicator(int fortran_handle, const MachineOptions& options);
}  // namespace detail

/// The devices of all ranks, with the weights by which arrays are split over them.
///
/// Every rank runs the same program, and must make the same calls to the grid in the same order, except for calls that
/// are marked as *local*. Only one thread at a time may use a machine and the objects made from it. Copies of a machine
/// refer to the same devices.
class YOKE_API Machine {
 public:
  /// Opens this rank's devices. Under `mpirun` or `srun`, the machine spans all ranks.
  ///
  /// It initialises MPI unless the program has done so. MPI is then finalised when the process exits with status 0, and
  /// any other status aborts the job. With `YOKE_WEIGHTS=measured`, the weights are the devices' speeds at copying
  /// memory.
  explicit Machine(const MachineOptions& options = {});
  /// Makes a machine of one rank from a pool's devices and weights. The devices need the kernels of `register_kernels`.
  explicit Machine(const Pool& pool);
  /// Makes a machine from the team of a running kernel. This is how a grid program runs on a server.
  ///
  /// The machine takes over all of the team's scratch memory. It and its arrays must be destroyed before the kernel
  /// returns. All calls on it are synchronous: each has completed when it returns, or throws.
  explicit Machine(Team& team);

  unsigned rank() const;
  unsigned ranks() const;
  /// Returns this rank's devices.
  std::span<const Device> devices() const;
  /// Returns the fraction of the work that each device gets, for all ranks in order. The fractions add up to 1.
  std::span<const double> shares() const { return shares_; }

  /// Returns a machine with the same devices and new weights, one for each entry of `shares()`. Throws
  /// `InvalidArgument` unless the weights are finite, none is negative and at least one is positive.
  Machine weighted(std::span<const double> weights) const;
  /// Returns a machine with the same devices, weighted by measurement. It calls `speed` for each of this rank's
  /// devices, with a machine of that device alone. All ranks measure at the same time.
  Machine measured(const std::function<double(const Machine& alone)>& speed) const;

  /// Returns the `values` of all ranks, concatenated in rank order. Every rank receives the result.
  template <Plain T>
  std::vector<T> gather(const std::vector<T>& values) const {
    const std::vector<std::byte> bytes = gather_bytes(std::as_bytes(std::span(values)));
    std::vector<T> all(bytes.size() / sizeof(T));
    if (!all.empty()) std::memcpy(all.data(), bytes.data(), bytes.size());
    return all;
  }

  /// Calls `step`, which may fail on only some of the ranks, as opening a file can.
  ///
  /// If it throws on any rank, all ranks throw the error of the lowest such rank, so none is left waiting. `step` may
  /// create arrays, but must not otherwise wait for other ranks.
  void together(const std::function<void()>& step) const;

  /// Returns the shared state, for the library's own use.
  const std::shared_ptr<detail::GridContext>& erased() const { return context_; }

 private:
  friend Machine detail::adopt_communicator(int fortran_handle, const MachineOptions& options);

  Machine(std::shared_ptr<detail::GridContext> context, const MachineOptions& options);
  std::vector<std::byte> gather_bytes(std::span<const std::byte> bytes) const;

  std::shared_ptr<detail::GridContext> context_;
  std::vector<double> shares_;
};

}  // namespace yoke::grid
