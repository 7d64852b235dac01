#pragma once

#include <memory>
#include <span>
#include <stop_token>
#include <vector>

#include "engine/program_builder.hpp"
#include "jobs/patterns.hpp"
#include "jobs/traversal.hpp"
#include "models/process.hpp"
#include "yoke/control.hpp"

namespace yoke::phylo {

/// A substitution process, packed into the `numbers` of a program. The offsets do not depend on the values of the
/// model's parameters.
struct PackedProcess {
  PackedProcess(const SubstitutionProcess& process, const std::vector<double>& state_sets);

  std::uint32_t categories = 0;
  // Offsets into `numbers`.
  std::uint32_t eigen_system = 0;
  std::uint32_t eigen_stride = 0;
  std::uint32_t category_rates = 0;
  std::uint32_t weights = 0;
  std::vector<double> numbers;
};

/// Runs traversals over all patterns of an alignment, on a pool of devices. It splits the tiles into chunks, submits
/// one task for each, and adds up their results.
class Evaluator {
 public:
  /// What to evaluate. `lengths[i]` is the length of the branch above node i + 1. The steps take their weights from
  /// `process`, so one traversal serves all partitions.
  struct Request {
    const Traversal& traversal;
    const PackedProcess& process;
    std::span<const double> lengths;
    Precision precision = Precision::full;
    bool returns_sites = false;
  };

  struct Values {
    double log_likelihood = 0;
    /// If the traversal has a gradient: the derivative by each length, and the sum of the squares of the sites'.
    std::vector<double> by_lengths;
    std::vector<double> squares;
    std::vector<double> pattern_log_likelihoods;  ///< Empty unless they were requested.
  };

  /// An evaluation whose tasks have been submitted. `get` waits for them.
  class Pending {
   public:
    Values get();
    const Event& last_task() const { return chunks_.back(); }

   private:
    friend class Evaluator;

    std::size_t sums_ = 0;
    Control control_;
    std::vector<Future<std::vector<double>>> chunks_;
  };

  /// `other_bytes` is the size of the other partitions' data, which competes for the same memory.
  Evaluator(Pool devices, const kernels::ProgramShape& shape, std::vector<std::byte> tile_data,
            std::stop_token stop = {}, std::size_t other_bytes = 0);

  /// Submits the tasks of an evaluation. Throws `Cancelled` if a stop has been requested.
  Pending start(const Request& request) const;

  /// Returns an evaluator with the same data that obeys another stop token.
  Evaluator stopped_by(std::stop_token stop) const;

  /// Returns an evaluator for other patterns of the same taxa and codes, which fit in one tile.
  Evaluator with_one_tile(std::vector<std::byte> tile_data, std::uint32_t patterns) const;

  /// Returns the total number of threads of all devices.
  std::size_t threads() const { return threads_; }

 private:
  /// A range of tiles that one task processes.
  struct Chunk {
    std::uint32_t tiles;
    std::uint32_t last_tile_patterns;
    In<std::byte> data;  ///< Replicated on the devices, or else sent with each task.
  };

  /// Copies the data to every device and makes chunks that refer to the copies. Returns false if it does not fit.
  bool keep_on_devices(std::span<const std::byte> tile_data);
  /// Fills `chunks_`, calling `data_at` with each chunk's range of bytes in the tiles' data.
  void make_chunks(std::size_t chunk_tiles,
                   const std::function<In<std::byte>(std::size_t offset, std::size_t bytes)>& data_at);

  Pool devices_;
  kernels::ProgramShape shape_;
  Control control_;
  std::size_t threads_ = 0;
  std::size_t memory_bytes_ = 0;  // that of the largest device
  std::vector<Chunk> chunks_;
};

}  // namespace yoke::phylo
