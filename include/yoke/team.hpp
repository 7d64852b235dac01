#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "yoke/detail/function_ref.hpp"
#include "yoke/export.h"

namespace yoke {

/// Half open.
struct IndexRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// The cores that one running task holds. The kernel starts on member 0, and calls on the others through the parallel
/// functions below. Those don't nest, return when every member is done, and rethrow the first exception of any member.
class YOKE_API Team {
 public:
  using Tile = detail::FunctionRef<void(std::size_t row, std::size_t column, unsigned member)>;

  virtual unsigned size() const = 0;

  /// The plan's `scratch_bytes`: uninitialised, and on a 64-byte boundary.
  virtual std::span<std::byte> scratch() const = 0;
  /// One member's `scratch_bytes_per_thread`, likewise.
  virtual std::span<std::byte> scratch(unsigned member) const = 0;

  /// Throws `Cancelled` once the task's event has been cancelled. A long kernel should call it now and then.
  virtual void throw_if_cancelled() const = 0;

  /// Calls `body(member)` on every member.
  virtual void run(detail::FunctionRef<void(unsigned member)> body) = 0;

  /// As `run`, but leaves out the members that have not begun when member 0 is done. It suits work that they take piece
  /// by piece, since waking one can take longer than all of that. The body must not wait for another member to begin.
  virtual void run_with_helpers(detail::FunctionRef<void(unsigned member)> body) = 0;

  /// Inside `run`, waits until every member has arrived.
  virtual void barrier() = 0;

  /// Calls `tile` on the tiles `columns(row)` of every row. A tile starts once the tiles to its left and above it have
  /// ended. One member does all of a row. Any member may call `columns`, more than once for a row.
  virtual void wavefront(std::size_t rows, detail::FunctionRef<IndexRange(std::size_t row)> columns, Tile tile) = 0;

  void wavefront(std::size_t rows, std::size_t columns, Tile tile) {
    const auto whole_row = [columns](std::size_t) { return IndexRange{0, columns}; };
    wavefront(rows, whole_row, tile);
  }

  /// Cuts [0, count) into one even piece for each member, and calls `body(begin, end)` on those that aren't empty.
  void parallel_for(std::size_t count, detail::FunctionRef<void(std::size_t begin, std::size_t end)> body) {
    run([&](unsigned member) {
      const auto cut = [&](std::size_t piece) { return count / size() * piece + std::min(piece, count % size()); };
      if (cut(member) < cut(member + 1)) body(cut(member), cut(member + 1));
    });
  }

  /// Folds `map(begin, end)` of each block of `block_size` indices into `initial`, from the first block to the last.
  /// The blocks don't depend on the team's size, so neither does a floating-point result.
  template <class T, class Map, class Combine>
  T reduce(std::size_t count, std::size_t block_size, T initial, Map map, Combine combine) {
    struct Partial {
      T value;  // wrapped, because members can't share a packed vector<bool>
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
