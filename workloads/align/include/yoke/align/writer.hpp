#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "yoke/align/alignment.hpp"
#include "yoke/align/scoring.hpp"

namespace yoke::align {

enum class Format : std::uint8_t { tsv, blast6, sam, bam, paf, pretty };

struct WriterOptions {
  Format format = Format::tsv;
  Scoring scoring;
  bool score_only = false;         ///< TSV only: three columns.
  bool with_significance = false;  ///< TSV only: adds the columns `bit_score` and `e_value`.
  /// SAM and BAM only, for the header: how many targets there are, and each by its index.
  std::size_t target_count = 0;
  std::function<std::shared_ptr<const Sequence>(std::size_t)> target;
};

/// Writes hits in one format. A query's hits must come together. Every call throws `IoError` if writing fails.
class HitWriter {
 public:
  virtual ~HitWriter() = default;

  virtual void write(Hit hit) = 0;
  /// Writes out all that is held back. Without this call the output is incomplete.
  virtual void finish() = 0;
};

/// Writes to the file `descriptor`, which stays open and stays the caller's. Messages call it `destination`.
///
/// For SAM and BAM, this call throws `BadInput` at a target's name that SAM cannot hold, and `write` at a query's.
std::unique_ptr<HitWriter> make_writer(int descriptor, std::string destination, WriterOptions options);

}  // namespace yoke::align
