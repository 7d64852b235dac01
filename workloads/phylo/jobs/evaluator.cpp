#include "jobs/evaluator.hpp"

#include <algorithm>

#include "kernels/execution.hpp"

namespace yoke::phylo {
namespace {

constexpr std::size_t max_piece_bytes = std::size_t{16} << 20;

}  // namespace

PackedProcess::PackedProcess(const SubstitutionProcess& process, const std::vector<double>& state_sets)
    : categories(process.category_rates.size()) {
  ProgramBuilder builder;
  builder.add(state_sets);
  const std::size_t states = process.frequencies[0].size();
  eigen_system = builder.numbers.size();
  for (const EigenSystem& system : process.systems) builder.add(system, states);
  if (process.systems.size() > 1) eigen_stride = kernels::eigen_system_size(states);
  category_rates = builder.add(process.category_rates);
  weights = builder.numbers.size();
  for (std::size_t category = 0; category < categories; ++category) {
    builder.add_weights({&process.category_weights[category], 1},
                        process.frequencies[eigen_stride == 0 ? 0 : category]);
  }
  numbers = std::move(builder.numbers);
}

Evaluator::Evaluator(Pool devices, const kernels::ProgramShape& shape, std::vector<std::byte> tile_data,
                     std::stop_token stop, std::size_t other_bytes)
    : devices_(std::move(devices)), shape_(shape), control_{std::move(stop)} {
  for (const Device& device : devices_.devices()) {
    const DeviceInfo info = device.info();
    threads_ += info.threads;
    memory_bytes_ = std::max(memory_bytes_, info.memory_bytes);
  }
  if (tile_data.size() + other_bytes <= memory_bytes_ / 4 && keep_on_devices(tile_data)) return;
  // The alignment must be sent with each task. Several chunks fit at once, so one is copied while another is computed.
  make_chunks(std::min(memory_bytes_ / 8, max_piece_bytes) / shape.tile_data_bytes(),
              [&](std::size_t offset, std::size_t bytes) {
                const std::span<const std::byte> own = std::span(tile_data).subspan(offset, bytes);
                return In(std::vector(own.begin(), own.end()));
              });
}

bool Evaluator::keep_on_devices(std::span<const std::byte> tile_data) {
  Replicated<std::byte> copies;
  try {
    copies = devices_.replicate(tile_data);
  } catch (const OutOfMemory&) {
    return false;  // other clients are using the memory
  }
  const std::size_t members = devices_.devices().size();
  constexpr std::size_t min_tiles = 16;  // every chunk recomputes all matrices, so small ones waste time
  make_chunks(members == 1 ? shape_.tiles : std::max(shape_.tiles / (4 * members) + 1, min_tiles),
              [&](std::size_t offset, std::size_t bytes) { return In(copies.slice(offset, bytes)); });
  return true;
}

void Evaluator::make_chunks(std::size_t chunk_tiles,
                            const std::function<In<std::byte>(std::size_t, std::size_t)>& data_at) {
  chunk_tiles = std::max<std::size_t>(chunk_tiles, 1);
  for (std::size_t first = 0; first < shape_.tiles; first += chunk_tiles) {
    const auto tiles = static_cast<std::uint32_t>(std::min(chunk_tiles, shape_.tiles - first));
    chunks_.push_back({tiles, first + tiles == shape_.tiles ? shape_.last_tile_patterns : kernels::tile_patterns,
                       data_at(first * shape_.tile_data_bytes(), tiles * shape_.tile_data_bytes())});
  }
}

Evaluator Evaluator::stopped_by(std::stop_token stop) const {
  Evaluator copy = *this;
  copy.control_.stop = std::move(stop);
  return copy;
}

Evaluator Evaluator::with_one_tile(std::vector<std::byte> tile_data, std::uint32_t patterns) const {
  Evaluator copy = *this;
  copy.shape_.tiles = 1;
  copy.chunks_ = {{1, patterns, In(std::move(tile_data))}};
  return copy;
}

Evaluator::Pending Evaluator::start(const Request& request) const {
  control_.check();
  const Traversal& traversal = request.traversal;
  const PackedProcess& process = request.process;
  ProgramBuilder builder{.steps = traversal.steps, .numbers = process.numbers};
  for (kernels::Step& step : builder.steps) step.weights = process.weights;
  const auto add_matrix = [&](double length, std::uint32_t derivative) {
    const auto matrix = static_cast<std::uint32_t>(builder.matrix_steps.size());
    builder.matrix_steps.push_back(
        {length, matrix, process.eigen_system, process.category_rates, derivative, process.eigen_stride});
  };
  for (const double length : request.lengths) add_matrix(length, 0);
  for (const std::uint32_t matrix : traversal.differentiated_matrices) add_matrix(request.lengths[matrix], 1);
  if (traversal.has_gradient) add_matrix(0, 1);
  kernels::ProgramShape shape = shape_;
  shape.real_bytes = bytes_of(request.precision);
  shape.categories = process.categories;
  shape.partials = traversal.partials;
  shape.matrices = builder.matrix_steps.size();
  shape.scales = Traversal::scales;
  shape.scaling = kernels::Scaling::automatic;
  shape.sums = traversal.has_gradient ? 2 * request.lengths.size() + 1 : 1;
  shape.returns_sites = request.returns_sites ? 1 : 0;
  shape.max_workers =
      std::clamp<std::size_t>(memory_bytes_ / 4 / kernels::Execution{shape}.workspace_bytes(), 1, 1 << 20);

  const SharedProgram program(std::move(builder));
  Pending pending;
  pending.sums_ = shape.sums;
  pending.control_ = control_;
  for (const Chunk& chunk : chunks_) {
    shape.tiles = chunk.tiles;
    shape.last_tile_patterns = chunk.last_tile_patterns;
    pending.chunks_.push_back(
        devices_.submit(kernels::score, shape, program.matrix_steps, program.steps, program.numbers, chunk.data));
  }
  return pending;
}

Evaluator::Values Evaluator::Pending::get() {
  std::vector<kernels::ExactSum> totals(sums_);
  Values values;
  for (Future<std::vector<double>>& chunk : chunks_) {
    control_.wait_any({static_cast<const Event*>(&chunk), 1});
    const std::vector<double> result = chunk.get();
    for (std::size_t sum = 0; sum < sums_; ++sum) totals[sum] += {result.at(2 * sum), result.at(2 * sum + 1)};
    const std::span<const double> patterns = std::span(result).subspan(2 * sums_);
    values.pattern_log_likelihoods.insert(values.pattern_log_likelihoods.end(), patterns.begin(), patterns.end());
  }
  values.log_likelihood = totals[0].value();
  for (std::size_t sum = 1; sum < sums_; sum += 2) {
    values.by_lengths.push_back(totals[sum].value());
    // These can be too large to add exactly, so the digits that depend on the order are dropped.
    values.squares.push_back(static_cast<float>(totals[sum + 1].value()));
  }
  return values;
}

}  // namespace yoke::phylo
