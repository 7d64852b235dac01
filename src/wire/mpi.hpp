#pragma once

// What yoke needs of MPI. It lives in a module of its own, which only a launched process loads.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "wire/link.hpp"

namespace yoke::wire {

/// A message under way. If it is dropped before it has ended, its memory is never freed.
class MpiMessage {
 public:
  virtual ~MpiMessage() = default;
  virtual void wait() = 0;
};

struct MpiJoinOptions {
  /// Links have threads of their own, and MPI ends with their world. Messages come from the program's thread, and MPI
  /// ends when the process exits with status 0. Either way, a program that has started MPI must also end it.
  enum class Use { links, messages } use = Use::links;
  /// A communicator, by its handle in Fortran. Without one, all ranks.
  std::optional<int> communicator;
};

/// The ranks of a job. Any thread may use its links.
class MpiWorld {
 public:
  virtual ~MpiWorld() = default;

  virtual unsigned rank() const = 0;
  virtual unsigned size() const = 0;

  enum class GatherScope { all, this_machine };
  template <class T>
  struct Gathered {
    std::vector<std::vector<T>> lists;  ///< In the order of the ranks.
    std::size_t own = 0;                ///< The index of this rank's.
  };
  /// Every rank calls it at the same point.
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

  /// Both ends know the size. Messages of one tag, which is below 32,768, meet in the order of these calls.
  virtual std::unique_ptr<MpiMessage> send(unsigned peer, unsigned tag, std::span<const std::byte> bytes,
                                           std::shared_ptr<const void> owner) = 0;
  virtual std::unique_ptr<MpiMessage> receive(unsigned peer, unsigned tag, std::span<std::byte> bytes,
                                              std::shared_ptr<const void> owner) = 0;

  /// The peer asks for a link to this rank with the same `channel`, which no other link of theirs has. It must be shut
  /// down before the world goes.
  virtual std::unique_ptr<Link> link_to(unsigned peer, unsigned channel) = 0;
};

/// Whether a launcher has started this process as one of several ranks.
bool launched_by_mpi();
/// Loads the module, and starts MPI if the program has not. Throws `IoError`.
std::unique_ptr<MpiWorld> join_mpi_world(const MpiJoinOptions& options = {});

}  // namespace yoke::wire

/// The module's one entry point.
extern "C" yoke::wire::MpiWorld* yoke_join_mpi_world(const yoke::wire::MpiJoinOptions& options);
