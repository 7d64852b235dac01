#pragma once

#include <vector>

#include "engine/program_builder.hpp"

namespace yoke::phylo {

/// An engine's memory, split over the devices of a pool. Each device holds one shard: a contiguous range of the tiles,
/// and a copy of all matrices.
class Shards {
 public:
  /// A tile's input data or its state. `ProgramShape` describes both.
  enum class Area : std::uint8_t { data, state };

  Shards(const Pool& devices, const kernels::ProgramShape& shape);

  /// Writes at `offset` in the area of every tile. `pieces` holds one piece for each tile, all of the same size.
  void put(Area area, std::size_t offset, std::span<const std::byte> pieces) const;
  /// Reads `bytes` bytes at `offset` in the state of every tile, and returns these pieces end to end.
  std::vector<std::byte> get(std::size_t offset, std::size_t bytes) const;

  void write_matrix(std::size_t offset, const std::vector<std::byte>& bytes) const;
  std::vector<std::byte> read_matrix(std::size_t offset, std::size_t bytes) const;

  /// Submits a program to all devices, and returns without waiting.
  void start(const SharedProgram& program, unsigned max_threads) const;
  /// Runs a program that computes one sum, and returns that sum over all devices.
  double run(const SharedProgram& program, unsigned max_threads) const;

 private:
  /// One device's range of tiles, and the buffers that hold them.
  struct Shard {
    std::vector<std::byte> read(std::size_t offset, std::size_t bytes) const;
    Task<std::vector<double>> task(const SharedProgram& program, unsigned max_threads, unsigned sums) const;

    Device device;
    bool on_gpu;
    kernels::ProgramShape shape;
    std::size_t first_tile;
    Buffer<std::byte> data;
    Buffer<std::byte> store;
  };

  std::size_t tiles_;
  std::vector<Shard> shards_;
};

}  // namespace yoke::phylo
