// A store without a device, for problems that take less time than a task costs.

#include <algorithm>
#include <cstring>

#include "engine/store.hpp"
#include "kernels/backend.hpp"
#include "kernels/subnormals.hpp"

namespace yoke::phylo {
namespace {

/// Zeros that begin on a cache line. The OS provides the pages of a large block only when they are touched.
class AlignedZeros {
 public:
  explicit AlignedZeros(std::size_t bytes) : memory_(std::calloc(bytes + 63, 1), std::free) {
    if (!memory_) throw OutOfMemory("there is no memory for the partials");
  }
  std::byte* data() const {
    return static_cast<std::byte*>(memory_.get()) + -reinterpret_cast<std::uintptr_t>(memory_.get()) % 64;
  }

 private:
  std::unique_ptr<void, void (*)(void*)> memory_;
};

class HostStore final : public Store {
 public:
  explicit HostStore(const kernels::ProgramShape& shape)
      : shape_(shape),
        backend_(kernels::simd_backend(shape)),
        data_(shape.tiles * shape.tile_data_bytes()),
        store_(shape.store_bytes()),
        workspace_(
            std::max(kernels::Execution{shape, true}.workspace_bytes(), kernels::matrix_work_bytes(shape.states))) {}

  void put(Area area, std::size_t offset, std::span<const std::byte> pieces) override {
    if (area == Area::state) return write_matrix(shape_.stored_offset(offset), pieces);
    const std::size_t bytes = pieces.size() / shape_.tiles;
    for (std::size_t tile = 0; tile < shape_.tiles; ++tile)
      std::memcpy(data_.data() + tile * shape_.tile_data_bytes() + offset, &pieces[tile * bytes], bytes);
  }
  std::vector<std::byte> get(std::size_t offset, std::size_t bytes) override {
    return read_matrix(shape_.stored_offset(offset), shape_.tiles * bytes);
  }

  void write_matrix(std::size_t offset, std::span<const std::byte> bytes) override {
    std::ranges::copy(bytes, store_.data() + offset);
  }
  std::vector<std::byte> read_matrix(std::size_t offset, std::size_t bytes) override {
    return {store_.data() + offset, store_.data() + offset + bytes};
  }

  void run(const ProgramBuilder& program, unsigned /*max_threads*/, std::span<double> sums) override {
    const kernels::Execution execution{.shape = shape_,
                                       .resident = true,
                                       .steps = program.steps.data(),
                                       .step_count = program.steps.size(),
                                       .numbers = program.numbers.data(),
                                       .data = data_.data(),
                                       .store = store_.data()};
    [[maybe_unused]] const kernels::SubnormalsFlushed flushed;
    for (const kernels::MatrixStep& step : program.matrix_steps)
      backend_.compute_matrix(execution, step, reinterpret_cast<double*>(workspace_.data()));
    sums_.assign(sums.size(), {});
    for (std::size_t tile = 0; tile < shape_.tiles; ++tile)
      backend_.run_tile(execution, tile, workspace_.data(), sums_.data());
    std::ranges::transform(sums_, sums.begin(), &kernels::ExactSum::value);
  }

 private:
  kernels::ProgramShape shape_;
  kernels::CpuBackend backend_;
  AlignedZeros data_;
  AlignedZeros store_;
  AlignedZeros workspace_;
  std::vector<kernels::ExactSum> sums_;
};

}  // namespace

std::unique_ptr<Store> store_on_host(const kernels::ProgramShape& shape) { return std::make_unique<HostStore>(shape); }

}  // namespace yoke::phylo
