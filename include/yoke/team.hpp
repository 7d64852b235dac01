#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "yoke/detail/function_ref.hpp"
#include "yoke/export.h"

namespace yoke {

/// The half-open range [begin, end).
struct IndexRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// The threads that run one task on a CPU. It is valid only while the task's kernel runs.
///
/// The kernel starts on member 0, and uses the other members through the parallel functions below. Each of those
/// returns when all members are done, and rethrows the first exception of any member. Nesting them throws
/// `InvalidOperation`.
class YOKE_API Team {
 public:
  /// The function that `wavefront` calls for each tile.
  using Tile = detail::FunctionRef<void(std::size_t row, std::size_t column, unsigned member)>;

  /// Returns the number of members.
  virtual unsigned size() const = 0;

  /// Returns the team's scratch memory, of the plan's `scratch_bytes`. It is uninitialised and 64-byte aligned.
  virtual std::span<std::byte> scratch() const = 0;
  /// Returns one member's scratch memory, of the plan's `scratch_bytes_per_thread`. It too is uninitialised and 64-byte
  /// aligned. Throws `InvalidArgument` unless `member < size()`.
  virtual std::span<std::byte> scratch(unsigned member) const = 0;

  /// Throws `Cancelled` if the task has been cancelled. A long-running kernel should call it every few milliseconds.
  ///
  /// On a server, the task may also pause here while other clients use its cores. It keeps its memory meanwhile.
  virtual void throw_if_cancelled() const = 0;

  /// Calls `body(member)` on every member.
  virtual void run(detail::FunctionRef<void(unsigned member)> body) = 0;

  /// Like `run`, but skips the members that have not started by the time member 0 returns from `body`.
  ///
  /// Use it when members claim pieces of work dynamically, because waking a thread can take longer than the whole job.
  /// `body` must not wait for another member to start.
  virtual void run_with_helpers(detail::FunctionRef<void(unsigned member)> body) = 0;

  /// Blocks until every member has reached the barrier. Call it only inside `run`.
  virtual void barrier() = 0;

  /// Calls `tile` for each row and each column in `columns(row)`, in wavefront order: a tile starts once the tiles to
  /// its left and above it have completed.
  ///
  /// One member processes a whole row. Any member may call `columns`, and more than once for the same row.
  virtual void wavefront(std::size_t rows, detail::FunctionRef<IndexRange(std::size_t row)> columns, Tile tile) = 0;

  /// Runs a wavefront over a full rectangle of `rows` by `columns` tiles.
  void wavefront(std::size_t rows, std::size_t columns, Tile tile) {
    const auto whole_row = [columns](std::size_t) { return IndexRange{0, columns}; };
    wavefront(rows, whole_row, tile);
  }

  /// Splits [0, count) evenly into one range for each member, and calls `body(begin, end)` on each non-empty range.
  void parallel_for(std::size_t count, detail::FunctionRef<void(std::size_t begin, std::size_t end)> body) {
    run([&](unsigned member) {
      const auto cut = [&](std::size_t piece) { return count / size() * piece + std::min(piece, count % size()); };
      if (cut(member) < cut(member + 1)) body(cut(member), cut(member + 1));
    });
  }

  /// Splits [0, count) into blocks of `block_size`, computes `map(begin, end)` for the blocks in parallel, and folds
  /// the values into `initial` with `combine`, from the first block to the last.
  ///
  /// The blocks do not depend on the team's size, so a floating-point result is the same for any team.
  template <class T, class Map, class Combine>
  T reduce(std::size_t count, std::size_t block_size, T initial, Map map, Combine combine) {
    struct Partial {
      T value;  // wrapped, because threads cannot safely write neighbouring bits of a vector<bool>
    };
    block_size = std::max<std::size_t>(block_size, 1);
    std::vector<Partial> partials(count == 0 ? 0 : (count - 1) / block_size + 1, Partial{initial});
    parallel_for(partials.size(), [&](std::size_t first, std::size_t last) {
      for (std::size_t block = first; block < last; ++block) {
        const std::size_t begin = block * block_size;
        partials[block].value = map(begin, begin + std::min(block_size, count - begin));
      }
    });
    for (Partial& partial : partials) initial = combine(std::move(initial), std::move(partial.value));
    return initial;
  }

 protected:
  ~Team() = default;
};

}  // namespace yoke
