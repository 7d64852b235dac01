#pragma once

// Writes alignment results in the common file formats.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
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
  /// The columns of TSV in place of the default ones, or the columns of blast6 after BLAST's twelve.
  std::vector<std::string> columns;
  bool with_frame = false;  ///< For TSV: adds the column `frame`.
  bool circular = false;    ///< For SAM and BAM: marks the targets as circular in the header.
  /// SAM, BAM and PAF show a hit with a higher E-value as unmapped. Their MAPQ needs `Options::mapping`.
  double max_mapped_e_value = significant_e_value;
};

/// Returns the names that `WriterOptions::columns` can have.
YOKE_API std::vector<std::string_view> column_names();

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
/// not allowed, and `HitWriter::write` throws it if a query's name is not. Throws `InvalidArgument` if the columns do
/// not suit the format.
YOKE_API std::unique_ptr<HitWriter> make_writer(WriterOptions options, Sink sink);

/// Writes `matrix` to `sink` as a NumPy `.npy` file of 32-bit integers.
YOKE_API void write_npy(const ScoreMatrix& matrix, const Sink& sink);

}  // namespace yoke::align
