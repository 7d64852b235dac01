// A store on devices. Each holds one shard: a contiguous range of the tiles, and a copy of all matrices.

#include <algorithm>

#include "engine/store.hpp"
#include "kernels/execution.hpp"

namespace yoke::phylo {
namespace {

/// One device's range of tiles, and the buffers that hold them.
struct Shard {
  Shard(Device on, const kernels::ProgramShape& own, std::size_t first)
      : device(std::move(on)),
        on_gpu(device.info().kind == DeviceKind::cuda),
        shape(own),
        first_tile(first),
        data(device.allocate<std::byte>(own.tiles * own.tile_data_bytes())),
        store(device.allocate<std::byte>(own.store_bytes())) {}

  /// This runs a kernel because, unlike a download, that does not have to wake a worker of an idle device.
  std::vector<std::byte> read(std::size_t offset, std::size_t bytes) const {
    return device.run(kernels::get(kernels::StridedRange{offset, bytes, bytes, 1}, store));
  }

  Task<std::vector<double>> task(const SharedProgram& program, unsigned max_threads, std::size_t sums) const {
    kernels::ProgramShape own = shape;
    own.sums = sums;
    if (!on_gpu) own.max_workers = max_threads;
    return kernels::update(own, program.matrix_steps, program.steps, program.numbers, data, store);
  }

  Device device;
  bool on_gpu;
  kernels::ProgramShape shape;
  std::size_t first_tile;
  Buffer<std::byte> data;
  Buffer<std::byte> store;
};

/// Returns the device's speed at pruning on tiles like those of `shape`.
double pruning_speed(const Device& device, const kernels::ProgramShape& shape) {
  constexpr std::size_t max_buffer_bytes = 8 << 20;
  const std::size_t tiles =
      std::clamp<std::size_t>(max_buffer_bytes / (shape.partials_size() * shape.real_bytes), 1, shape.tiles);
  const Shard trial(device,
                    {.real_bytes = shape.real_bytes,
                     .states = shape.states,
                     .codes = shape.states + 1,
                     .categories = shape.categories,
                     .tiles = static_cast<std::uint32_t>(tiles),
                     .partials = 3,
                     .matrices = 1},
                    0);
  const SharedProgram program({.steps = std::vector(16, kernels::Step{kernels::Action::combine, 2, {0, 0}, {1, 0}})});
  return measure_speed(1, [&] { device.run(trial.task(program, kernels::none, 0)); });
}

/// Nothing waits for a task that only writes. If it fails, every later task on the same buffers reports the error.
class DeviceStore final : public Store {
 public:
  DeviceStore(const Pool& devices, const kernels::ProgramShape& shape) : tiles_(shape.tiles) {
    // A task needs some memory beside the tiles, so each counts a quarter more.
    const std::vector<IndexRange> ranges = devices.partition(
        tiles_, [&](const Device& device) { return pruning_speed(device, shape); },
        (shape.tile_data_bytes() + shape.tile_state_bytes()) * 5 / 4);
    for (std::size_t member = 0; member < ranges.size(); ++member) {
      const auto [first_tile, end_tile] = ranges[member];
      if (end_tile == first_tile) continue;
      kernels::ProgramShape own = shape;
      own.tiles = static_cast<std::uint32_t>(end_tile - first_tile);
      if (end_tile < tiles_) own.last_tile_patterns = kernels::tile_patterns;
      shards_.emplace_back(devices.devices()[member], own, first_tile);
    }
  }

  void put(Area area, std::size_t offset, std::span<const std::byte> pieces) override {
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

  std::vector<std::byte> get(std::size_t offset, std::size_t bytes) override {
    std::vector<std::byte> pieces;
    for (const Shard& shard : shards_) {
      const std::vector<std::byte> own = shard.read(shard.shape.stored_offset(offset), shard.shape.tiles * bytes);
      pieces.insert(pieces.end(), own.begin(), own.end());
    }
    return pieces;
  }

  void write_matrix(std::size_t offset, std::span<const std::byte> bytes) override {
    for (const Shard& shard : shards_)
      shard.device.write(std::vector(bytes.begin(), bytes.end()), shard.store.slice(offset, bytes.size()));
  }

  std::vector<std::byte> read_matrix(std::size_t offset, std::size_t bytes) override {
    return shards_[0].read(offset, bytes);
  }

  void run(const ProgramBuilder& builder, unsigned max_threads, std::span<double> sums) override {
    const SharedProgram program(builder);
    std::vector<Future<std::vector<double>>> others;
    for (const Shard& shard : std::span(shards_).subspan(sums.empty() ? 0 : 1))
      others.push_back(shard.device.submit(shard.task(program, max_threads, sums.size())));
    if (sums.empty()) return;
    // Each sum has the two parts of an `ExactSum`, which add separately.
    std::vector<double> parts = shards_[0].device.run(shards_[0].task(program, max_threads, sums.size()));
    for (Future<std::vector<double>>& other : others) {
      const std::vector<double> more = other.get();
      for (std::size_t i = 0; i < parts.size(); ++i) parts[i] += more.at(i);
    }
    for (std::size_t i = 0; i < sums.size(); ++i)
      sums[i] = kernels::ExactSum{parts.at(2 * i), parts.at(2 * i + 1)}.value();
  }

 private:
  std::size_t tiles_;
  std::vector<Shard> shards_;
};

}  // namespace

std::unique_ptr<Store> store_on_devices(const Pool& devices, const kernels::ProgramShape& shape) {
  return std::make_unique<DeviceStore>(devices, shape);
}

}  // namespace yoke::phylo
