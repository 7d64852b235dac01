#include "engine/shards.hpp"

#include <algorithm>

#include "kernels/execution.hpp"

namespace yoke::phylo {
namespace {

/// Returns the device's speed at pruning on tiles like those of `shape`.
double pruning_speed(const Device& device, const kernels::ProgramShape& shape) {
  constexpr std::size_t max_buffer_bytes = 8 << 20;
  const std::size_t tiles =
      std::clamp<std::size_t>(max_buffer_bytes / (shape.partials_size() * shape.real_bytes), 1, shape.tiles);
  const Shards trial(device, {.real_bytes = shape.real_bytes,
                              .states = shape.states,
                              .codes = shape.states + 1,
                              .categories = shape.categories,
                              .tiles = static_cast<std::uint32_t>(tiles),
                              .partials = 3,
                              .matrices = 1});
  const SharedProgram program({.steps = std::vector(16, kernels::Step{kernels::Action::combine, 2, {0, 0}, {1, 0}})});
  return measure_speed(1, [&] { trial.run(program, kernels::none); });
}

}  // namespace

Shards::Shards(const Pool& devices, const kernels::ProgramShape& shape) : tiles_(shape.tiles) {
  // A task needs some memory beside the tiles, so each counts a quarter more.
  const std::vector<IndexRange> ranges = devices.partition(
      tiles_, [&](const Device& device) { return pruning_speed(device, shape); },
      (shape.tile_data_bytes() + shape.tile_state_bytes()) * 5 / 4);
  for (std::size_t member = 0; member < ranges.size(); ++member) {
    const auto [first_tile, end_tile] = ranges[member];
    if (end_tile == first_tile) continue;
    const Device& device = devices.devices()[member];
    kernels::ProgramShape own = shape;
    own.tiles = static_cast<std::uint32_t>(end_tile - first_tile);
    shards_.push_back({device, device.info().kind == DeviceKind::cuda, own, first_tile,
                       device.allocate<std::byte>(own.tiles * own.tile_data_bytes()),
                       device.allocate<std::byte>(own.store_bytes())});
  }
}

// Nothing waits for a task that only writes. If it fails, every later task on the same buffers reports the error.

void Shards::put(Area area, std::size_t offset, std::span<const std::byte> pieces) const {
  const std::size_t bytes = pieces.size() / tiles_;
  for (const Shard& shard : shards_) {
    const kernels::ProgramShape& shape = shard.shape;
    const std::span<const std::byte> own = pieces.subspan(shard.first_tile * bytes, shape.tiles * bytes);
    std::vector copy(own.begin(), own.end());
    if (area == Area::data) {
      shard.device.submit(kernels::put, kernels::StridedRange{offset, bytes, shape.tile_data_bytes(), shape.tiles},
                          std::move(copy), shard.data);
    } else {
      shard.device.write(std::move(copy), shard.store.slice(shape.stored_offset(offset), own.size()));
    }
  }
}

std::vector<std::byte> Shards::get(std::size_t offset, std::size_t bytes) const {
  std::vector<std::byte> pieces;
  for (const Shard& shard : shards_) {
    const std::vector<std::byte> own = shard.read(shard.shape.stored_offset(offset), shard.shape.tiles * bytes);
    pieces.insert(pieces.end(), own.begin(), own.end());
  }
  return pieces;
}

void Shards::write_matrix(std::size_t offset, const std::vector<std::byte>& bytes) const {
  for (const Shard& shard : shards_) shard.device.write(std::vector(bytes), shard.store.slice(offset, bytes.size()));
}

std::vector<std::byte> Shards::read_matrix(std::size_t offset, std::size_t bytes) const {
  return shards_[0].read(offset, bytes);
}

/// This runs a kernel because, unlike a download, that does not have to wake a worker of an idle device.
std::vector<std::byte> Shards::Shard::read(std::size_t offset, std::size_t bytes) const {
  return device.run(kernels::get(kernels::StridedRange{offset, bytes, bytes, 1}, store));
}

Task<std::vector<double>> Shards::Shard::task(const SharedProgram& program, unsigned max_threads, unsigned sums) const {
  kernels::ProgramShape own = shape;
  own.sums = sums;
  if (!on_gpu) own.max_workers = max_threads;
  return kernels::update(own, program.matrix_steps, program.steps, program.numbers, data, store);
}

void Shards::start(const SharedProgram& program, unsigned max_threads) const {
  for (const Shard& shard : shards_) shard.device.submit(shard.task(program, max_threads, 0));
}

double Shards::run(const SharedProgram& program, unsigned max_threads) const {
  std::vector<Future<std::vector<double>>> others;
  for (const Shard& shard : std::span(shards_).subspan(1)) {
    others.push_back(shard.device.submit(shard.task(program, max_threads, 1)));
  }
  kernels::ExactSum total;
  const auto add = [&](const std::vector<double>& result) { total += {result.at(0), result.at(1)}; };
  add(shards_[0].device.run(shards_[0].task(program, max_threads, 1)));
  for (Future<std::vector<double>>& other : others) add(other.get());
  return total.value();
}

}  // namespace yoke::phylo
