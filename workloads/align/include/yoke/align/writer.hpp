#pragma once

// Writes alignment results in the common file formats.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "yoke/align/alignment.hpp"
#include "yoke/align/scoring.hpp"
#include "yoke/export.h"
#include "yoke/sink.hpp"

namespace yoke::align {

enum class Format : std::uint8_t { tsv, blast6, sam, bam, paf, pretty };

/// The output format of a `HitWriter`, and the settings that some formats need.
struct WriterOptions {
  Format format = Format::tsv;
  Scoring scoring;
  bool score_only = false;         ///< For TSV: writes only the columns `query`, `target` and `score`.
  bool with_significance = false;  ///< For TSV: adds the columns `bit_score` and `e_value`.
  /// For the header of SAM and BAM: the number of targets, and a function that returns the target at an index.
  std::size_t target_count = 0;
  std::function<std::shared_ptr<const Sequence>(std::size_t)> target;
  /// Passes each hit to the sink at once, which suits a terminal. SAM and BAM ignore this setting.
  bool unbuffered = false;
};

/// Writes hits in one format. All hits of a query must be written consecutively.
class YOKE_API HitWriter {
 public:
  virtual ~HitWriter() = default;

  virtual void write(Hit hit) = 0;
  /// Writes out everything that is still buffered. The output is incomplete without this call.
  virtual void finish() = 0;
};

/// Returns a writer that passes its output to `sink`.
///
/// SAM and BAM restrict the names of sequences. For those formats, this call throws `BadInput` if a target's name is
/// not allowed, and `HitWriter::write` throws it if a query's name is not.
YOKE_API std::unique_ptr<HitWriter> make_writer(WriterOptions options, Sink sink);

/// Writes `matrix` to `sink` as a NumPy `.npy` file of 32-bit integers.
YOKE_API void write_npy(const ScoreMatrix& matrix, const Sink& sink);

}  // namespace yoke::align
