#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "yoke/align/alignment.hpp"
#include "yoke/align/scoring.hpp"
#include "yoke/sink.hpp"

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
  /// Passes each hit on at once, as a person at a terminal wants. SAM and BAM never do.
  bool unbuffered = false;
};

/// Writes hits in one format. A query's hits must come together.
class HitWriter {
 public:
  virtual ~HitWriter() = default;

  virtual void write(Hit hit) = 0;
  /// Writes out all that is held back. Without this call the output is incomplete.
  virtual void finish() = 0;
};

/// For SAM and BAM, this call throws `BadInput` at a target's name that SAM cannot hold, and `write` at a query's.
std::unique_ptr<HitWriter> make_writer(WriterOptions options, Sink sink);

/// In NumPy's format.
void write_npy(const ScoreMatrix& matrix, const Sink& sink);

}  // namespace yoke::align
