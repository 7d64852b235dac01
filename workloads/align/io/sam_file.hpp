#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "io/sam_header.hpp"
#include "yoke/sink.hpp"

namespace yoke::align {

/// The letter for each of BAM's 4-bit base codes.
inline constexpr std::string_view base_letters = "=ACMGRSVTWYHKDBN";

/// Returns BAM's code for a letter in either case. U gets the code of T, and any letter that BAM lacks that of N.
inline std::uint8_t base_code(char letter) {
  static constexpr std::array codes = [] {
    std::array<std::uint8_t, 32> by_letter{};
    by_letter.fill(base_letters.find('N'));
    for (std::size_t code = 1; code < base_letters.size(); ++code) by_letter[base_letters[code] % 32] = code;
    by_letter['U' % 32] = by_letter['T' % 32];
    return by_letter;
  }();
  return codes[static_cast<unsigned char>(letter) % 32];
}

/// One run of a SAM CIGAR, which may also be a clip.
struct SamRun {
  /// BAM's limit on the length of a run. Readers of SAM apply it too.
  static constexpr std::uint32_t max_length = (1U << 28U) - 1;

  std::uint32_t length;
  char operation;
};

/// The fields of one SAM or BAM record. The defaults describe an unmapped read.
struct SamRecord {
  enum Flag : std::uint16_t { unmapped = 4, reverse = 16, secondary = 256 };

  bool is_mapped() const { return (flags & unmapped) == 0; }

  std::string_view name;
  std::string bases;
  std::string quality;
  std::uint16_t flags = unmapped;
  std::uint8_t mapping_quality = 0;
  std::int32_t reference = -1;
  std::int32_t begin = -1;
  std::int32_t end = 0;
  std::vector<SamRun> runs;
  std::int32_t score = 0;
  std::uint32_t edit_distance = 0;
};

/// The output of records as SAM or BAM. If `finish` is not called, buffered records are dropped. A BAM file then also
/// lacks its end-of-file block, so readers see that it is truncated.
class SamFile {
 public:
  virtual ~SamFile() = default;

  virtual void write(const SamRecord& record) = 0;
  virtual void finish() = 0;
};

std::unique_ptr<SamFile> open_sam(Sink sink, const SamHeader& header);
/// The returned file's `write` throws `BadInput` for a record that BAM cannot represent.
std::unique_ptr<SamFile> open_bam(Sink sink, const SamHeader& header);

}  // namespace yoke::align
