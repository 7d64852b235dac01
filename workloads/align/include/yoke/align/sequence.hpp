#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::align {

/// The longest sequence that yoke reads or aligns.
inline constexpr std::size_t max_sequence_length = 1'000'000'000;

struct Sequence {
  std::string name;     ///< A header's first word.
  std::string letters;  ///< A to Z in either case, and `*`.
  std::string quality;  ///< From FASTQ: as long as `letters`. Otherwise empty.
};

/// Sequences, read once and in order.
class SequenceSource {
 public:
  virtual ~SequenceSource() = default;

  /// Empty at the end, and ever after.
  virtual std::optional<Sequence> next() = 0;
  /// What messages call this source, such as a file's path.
  virtual std::string origin() const = 0;
  /// The part read so far, from 0 to 1. Empty where the size is unknown, as on a pipe.
  virtual std::optional<double> fraction_read() const { return std::nullopt; }
};

/// Streams FASTA or FASTQ, plain or gzip; `-` is standard input.
///
/// Throws `IoError` if the file can't be opened. `next` throws `BadInput`, naming the file and the line, at malformed
/// or truncated input.
std::unique_ptr<SequenceSource> read_sequences(const std::string& path);

/// Offers sequences that are already in memory.
std::unique_ptr<SequenceSource> list_sequences(std::vector<Sequence> sequences, std::string origin = "sequences");

/// A source whose first records can be looked at before they are read.
class SampledSource final : public SequenceSource {
 public:
  explicit SampledSource(std::unique_ptr<SequenceSource> source);

  /// Valid until the first `next`. It holds a second record if there is one.
  std::span<const Sequence> sample() const { return sample_; }

  std::optional<Sequence> next() override;
  std::string origin() const override { return source_->origin(); }
  std::optional<double> fraction_read() const override;

 private:
  std::unique_ptr<SequenceSource> source_;
  std::vector<Sequence> sample_;
  std::size_t taken_ = 0;
};

/// The other strand, with IUPAC codes complemented and letter case kept. U is read as T.
std::string reverse_complement(std::string_view letters);

}  // namespace yoke::align
