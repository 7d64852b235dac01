#pragma once

// The interface to MPI. It is implemented in a separate shared object (mpi_module.cpp), which is loaded on demand, so
// other processes never load the MPI library.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "wire/link.hpp"
#include "yoke/export.h"

namespace yoke::wire {

/// A non-blocking send or receive. If it is destroyed before `wait` has returned, its memory is never freed.
class MpiMessage {
 public:
  virtual ~MpiMessage() = default;
  virtual void wait() = 0;
};

struct MpiJoinOptions {
  /// What the world is used for. `links` are driven by threads of their own, and MPI is finalized when the world is
  /// destroyed. `messages` are sent by the program's thread, and MPI is finalized when the process exits with status 0.
  /// In both cases, a program that initialized MPI itself must also finalize it.
  enum class Use { links, messages } use = Use::links;
  /// The Fortran handle of the communicator to use. The default is `MPI_COMM_WORLD`.
  std::optional<int> communicator;
};

/// The ranks of an MPI job, and the ways to communicate with them. Any thread may use its links.
class MpiWorld {
 public:
  virtual ~MpiWorld() = default;

  virtual unsigned rank() const = 0;
  virtual unsigned size() const = 0;

  enum class GatherScope { all, this_machine };
  /// The result of an all-gather: one list from each rank.
  template <class T>
  struct Gathered {
    std::vector<std::vector<T>> lists;  ///< In rank order.
    std::size_t own = 0;                ///< The index of this rank's list.
  };
  /// Gathers every rank's `list` on all ranks in `scope`. It is collective: all must call it in the same order.
  virtual Gathered<std::byte> gather_bytes(GatherScope scope, std::span<const std::byte> list) = 0;

  template <class T>
  Gathered<T> gather(GatherScope scope, const std::vector<T>& list) {
    const Gathered<std::byte> bytes = gather_bytes(scope, std::as_bytes(std::span(list)));
    Gathered<T> typed{.own = bytes.own};
    for (const std::vector<std::byte>& each : bytes.lists) {
      std::ranges::copy(each, reinterpret_cast<std::byte*>(typed.lists.emplace_back(each.size() / sizeof(T)).data()));
    }
    return typed;
  }

  /// Starts a send or a receive; `owner` keeps `bytes` alive. Both ends must know the size, and `tag` must be below
  /// 32,768. Sends and receives with the same tag are matched in the order of the calls.
  virtual std::unique_ptr<MpiMessage> send(unsigned peer, unsigned tag, std::span<const std::byte> bytes,
                                           std::shared_ptr<const void> owner) = 0;
  virtual std::unique_ptr<MpiMessage> receive(unsigned peer, unsigned tag, std::span<std::byte> bytes,
                                              std::shared_ptr<const void> owner) = 0;

  /// Opens a link to `peer`, which must open one to this rank with the same `channel`. No other link between the two
  /// may use that channel. The link must be shut down before the world is destroyed.
  virtual std::unique_ptr<Link> link_to(unsigned peer, unsigned channel) = 0;
};

/// Whether a launcher has started this process as one of several ranks.
bool launched_by_mpi();
/// Loads the MPI module, and initializes MPI unless the program already has. Throws `IoError`.
std::unique_ptr<MpiWorld> join_mpi_world(const MpiJoinOptions& options = {});

}  // namespace yoke::wire

/// The MPI module's only entry point.
extern "C" YOKE_API yoke::wire::MpiWorld* yoke_join_mpi_world(const yoke::wire::MpiJoinOptions& options);
