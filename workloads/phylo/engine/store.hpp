#pragma once

#include <memory>
#include <vector>

#include "engine/program_builder.hpp"

namespace yoke::phylo {

/// An engine's memory, and the place where its programs run. Calls take effect in their order.
class Store {
 public:
  /// A tile's input data or its state. `ProgramShape` describes both.
  enum class Area : std::uint8_t { data, state };

  virtual ~Store() = default;

  /// Writes at `offset` in the area of every tile. `pieces` holds one piece for each tile, all of the same size.
  virtual void put(Area area, std::size_t offset, std::span<const std::byte> pieces) = 0;
  /// Reads `bytes` bytes at `offset` in the state of every tile, and returns these pieces end to end.
  virtual std::vector<std::byte> get(std::size_t offset, std::size_t bytes) = 0;

  virtual void write_matrix(std::size_t offset, std::span<const std::byte> bytes) = 0;
  virtual std::vector<std::byte> read_matrix(std::size_t offset, std::size_t bytes) = 0;

  /// Runs a program, and sets `sums` to its sums. If it has none, this may return before the program has run.
  virtual void run(const ProgramBuilder& program, unsigned max_threads, std::span<double> sums) = 0;
};

/// Returns a store that is split over the devices of a pool.
std::unique_ptr<Store> store_on_devices(const Pool& devices, const kernels::ProgramShape& shape);
/// Returns a store in the caller's memory, whose programs run on the calling thread. It does not check them.
std::unique_ptr<Store> store_on_host(const kernels::ProgramShape& shape);

}  // namespace yoke::phylo
