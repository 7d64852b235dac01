#pragma once

// Sequences, and the sources that read them from files or from memory.

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "yoke/export.h"

namespace yoke::align {

/// The longest sequence that yoke reads or aligns.
inline constexpr std::size_t max_sequence_length = 1'000'000'000;

/// One record of a sequence file.
struct Sequence {
  std::string name;     ///< The first word of the header line.
  std::string letters;  ///< A to Z in either case, and `*`.
  std::string quality;  ///< One FASTQ quality character for each letter. It is empty for other formats.
  /// The rest of the header line, or the definition of a GenBank or EMBL record. It is trimmed, has spaces in place of
  /// tabs and control characters, and is cut at 64 KiB.
  std::string description;
};

/// A stream of sequences, which is read once and in order.
class YOKE_API SequenceSource {
 public:
  virtual ~SequenceSource() = default;

  /// Returns the next sequence. At the end of the input, this and all later calls return nothing.
  virtual std::optional<Sequence> next() = 0;
  /// Does what `next` does, but overwrites `record`, whose memory it may reuse. Returns false at the end of the input.
  virtual bool read_into(Sequence& record);
  /// Returns the name of this source for error messages, such as a file's path.
  virtual std::string origin() const = 0;
  /// Returns the fraction of the input read so far, from 0 to 1, or nothing if its size is unknown, as for a pipe.
  virtual std::optional<double> fraction_read() const { return std::nullopt; }
};

/// Opens a FASTA, FASTQ, GenBank, EMBL, UniProt or PIR file, or a sequence without a header, for streaming. The file
/// may be compressed with gzip, bzip2, xz or zstd. The path `-` means standard input.
///
/// Throws `IoError` if the file cannot be opened. If the input is malformed or truncated, the source's `next` throws
/// `BadInput` with the file's name and the line number.
YOKE_API std::unique_ptr<SequenceSource> read_sequences(const std::string& path);

/// Returns a source of sequences that are already in memory. Error messages call it `origin`.
YOKE_API std::unique_ptr<SequenceSource> list_sequences(std::vector<Sequence> sequences,
                                                        std::string origin = "sequences");

/// Wraps a source and reads its first records ahead, so that the caller can inspect them, for example to detect the
/// alphabet. `next` still returns every record.
class YOKE_API SampledSource final : public SequenceSource {
 public:
  explicit SampledSource(std::unique_ptr<SequenceSource> source);

  /// Returns the records read ahead: at least two, if the source has two. They are valid until `next` is first called.
  std::span<const Sequence> sample() const { return sample_; }

  std::optional<Sequence> next() override;
  bool read_into(Sequence& record) override;
  std::string origin() const override { return source_->origin(); }
  std::optional<double> fraction_read() const override;

 private:
  std::unique_ptr<SequenceSource> source_;
  std::vector<Sequence> sample_;
  std::size_t taken_ = 0;
};

/// Returns the opposite strand. IUPAC codes are complemented, letter case is kept, and U is read as T.
YOKE_API std::string reverse_complement(std::string_view letters);

}  // namespace yoke::align
