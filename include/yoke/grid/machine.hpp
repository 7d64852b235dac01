#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "yoke/pool.hpp"

namespace yoke::grid {

class Machine;

/// What is left empty comes from the environment, so a program needs no options of its own.
struct MachineOptions {
  /// This rank's, as `open_pool` takes them: `SPEC@2.5` gives a weight. Empty takes `YOKE_DEVICES`, or else `cpu`.
  /// Ranks on one host divide the cores of a plain `cpu` and take its GPUs in turn. Only rank 0 opens servers.
  std::vector<std::string> devices;
  /// One for each rank; 0 leaves a rank idle. Empty takes `YOKE_RANK_WEIGHTS`, or else each rank's sum over its
  /// devices.
  std::vector<double> rank_weights;
  DeviceOptions device;
};

/// Also a base of each `Error` that all ranks throw at once, so that one alone can report it.
struct SharedError {
  unsigned rank = 0;  ///< This process's.
};

/// Adds what a server needs to hold arrays. A machine adds it to the devices that it opens.
void register_kernels(Registry& registry);

namespace detail {
struct GridContext;
Machine adopt_communicator(int fortran_handle, const MachineOptions& options);
}  // namespace detail

/// The devices of all ranks, with the weights by which arrays are split over them.
///
/// Every rank runs the same program, and makes the same calls to the grid in the same order; exceptions are marked
/// *local*. One thread at a time may use a machine and all that was made from it. Copies refer to the same devices.
class Machine {
 public:
  /// Under `mpirun` or `srun` it spans all ranks, and starts MPI unless the program has. MPI then ends when the process
  /// exits with status 0; any other status ends the job. With `YOKE_WEIGHTS=measured`, weights follow the devices'
  /// speed at copying.
  explicit Machine(const MachineOptions& options = {});
  /// The pool's devices and weights, and no other rank. They need `register_kernels`.
  explicit Machine(const Pool& pool);
  /// Inside a kernel, which is how a program of lambdas gets to run on a server. It takes over all of the team's
  /// scratch, and it and its arrays must go before the kernel returns. Each call is done when it returns, or throws.
  explicit Machine(Team& team);

  unsigned rank() const;
  unsigned ranks() const;
  /// This rank's.
  std::span<const Device> devices() const;
  /// The part of the work that each device of each rank gets. They add up to 1.
  std::span<const double> shares() const { return shares_; }

  /// The same devices with other weights, one for each of `shares()`.
  Machine weighted(std::span<const double> weights) const;
  /// The same devices, weighted by what `speed` returns for a machine of each alone. Ranks measure at the same time.
  Machine measured(const std::function<double(const Machine& alone)>& speed) const;

  /// Every rank's `values`, one after another.
  template <Plain T>
  std::vector<T> gather(const std::vector<T>& values) const {
    const std::vector<std::byte> bytes = gather_bytes(std::as_bytes(std::span(values)));
    std::vector<T> all(bytes.size() / sizeof(T));
    if (!all.empty()) std::memcpy(all.data(), bytes.data(), bytes.size());
    return all;
  }

  /// Calls `step`, which may fail on some ranks only, as opening a file can. If it does, all ranks throw the first
  /// one's error, and none is left waiting. `step` may make arrays, but must not otherwise wait for other ranks.
  void together(const std::function<void()>& step) const;

  const std::shared_ptr<detail::GridContext>& erased() const { return context_; }

 private:
  friend Machine detail::adopt_communicator(int fortran_handle, const MachineOptions& options);

  Machine(std::shared_ptr<detail::GridContext> context, const MachineOptions& options);
  std::vector<std::byte> gather_bytes(std::span<const std::byte> bytes) const;

  std::shared_ptr<detail::GridContext> context_;
  std::vector<double> shares_;
};

}  // namespace yoke::grid
