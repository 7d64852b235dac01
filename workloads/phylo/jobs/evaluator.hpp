#pragma once

#include <memory>
#include <span>
#include <stop_token>
#include <vector>

#include "engine/draft.hpp"
#include "jobs/patterns.hpp"
#include "jobs/traversal.hpp"
#include "models/process.hpp"

namespace yoke::phylo {

/// A process as a task's numbers. The places are the same for all values of a model's parameters.
struct ProcessNumbers {
  ProcessNumbers(const Process& process, const std::vector<double>& state_sets);

  std::uint32_t categories = 0;
  std::uint32_t eigen_system = 0;
  std::uint32_t category_rates = 0;
  std::uint32_t weights = 0;
  std::vector<double> numbers;
};

/// Runs traversals over all of an alignment's patterns, each chunk of them as one task.
class Evaluator {
 public:
  struct Request {
    const Traversal& traversal;
    const ProcessNumbers& process;
    std::span<const double> lengths;
    Precision precision = Precision::full;
    bool returns_sites = false;
  };

  struct Values {
    std::vector<double> sums;
    std::vector<double> pattern_log_likelihoods;
  };

  class Pending {
   public:
    Values get();

   private:
    friend class Evaluator;

    std::size_t sums_ = 0;
    std::vector<Future<std::vector<double>>> chunks_;
  };

  Evaluator(Pool devices, const kernels::Shape& shape, std::vector<std::byte> tile_data, std::stop_token stop = {});

  Pending start(const Request& request) const;

  /// Of all devices.
  std::size_t threads() const { return threads_; }

 private:
  struct Chunk {
    std::uint32_t tiles;
    /// For each device, or if it travels with each task, one for all.
    std::vector<std::optional<In<std::byte>>> data;
  };

  bool keep_on_devices(std::span<const std::byte> tile_data);
  void cut(std::size_t chunk_tiles, const std::function<Chunk(std::size_t offset, std::size_t bytes)>& make);

  Pool devices_;
  kernels::Shape shape_;
  std::stop_token stop_;
  std::size_t threads_ = 0;
  std::size_t least_memory_bytes_ = SIZE_MAX;
  std::vector<std::shared_ptr<const Chunk>> chunks_;
};

}  // namespace yoke::phylo
