// Writes BAM files, following section 4 of the SAM specification, version 1.6.

#include <fmt/format.h>
#include <zlib.h>

#include <cstring>
#include <utility>

#include "common/text_input.hpp"
#include "io/sam_file.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

using namespace std::string_view_literals;

/// The most input bytes in a BGZF block. They fit the block's 64 KiB even if they do not compress.
constexpr std::size_t bgzf_content_bytes = 0xFF00;
constexpr std::size_t max_inline_runs = 65'535;

template <class... Numbers>
void append_numbers(std::string& bytes, Numbers... numbers) {
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof(numbers)), ...);
}

std::uint32_t size_of(const auto& elements) { return static_cast<std::uint32_t>(elements.size()); }

/// Compresses `content` as a BGZF block, a gzip member that states its own size. An empty block marks the file's end.
std::string bgzf_block(std::string_view content) {
  const auto* first = reinterpret_cast<const Bytef*>(content.data());
  uLongf size = compressBound(content.size());
  std::string wrapped(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(wrapped.data()), &size, first, content.size()) != Z_OK) throw std::bad_alloc();
  const std::string_view deflated = std::string_view(wrapped).substr(2, size - 6);  // drops zlib's header and trailer
  std::string block("\x1F\x8B\x08\x04\0\0\0\0\0\xFF\x06\0BC\x02\0"sv);
  append_numbers(block, static_cast<std::uint16_t>(deflated.size() + 25));
  append_numbers(block.append(deflated), static_cast<std::uint32_t>(crc32_z(0, first, content.size())),
                 size_of(content));
  return block;
}

/// Returns the smallest bin of the BAM index that contains the record.
std::uint16_t bin_of(const SamRecord& record) {
  for (int shift = 14, first_bin = 4681; first_bin > 0; shift += 3, first_bin /= 8) {
    if (record.begin >> shift == (record.end - 1) >> shift) return first_bin + (record.begin >> shift);
  }
  return 0;
}

void append_runs(std::string& bytes, std::span<const SamRun> runs) {
  for (const auto& [length, operation] : runs) {
    append_numbers(bytes, length << 4 | static_cast<std::uint32_t>("MIDNSHP=X"sv.find(operation)));
  }
}

void append_read(std::string& bytes, const SamRecord& record) {
  const std::string& bases = record.bases;
  for (std::size_t first = 0; first < bases.size(); first += 2) {
    bytes +=
        static_cast<char>(base_code(bases[first]) << 4 | (first + 1 < bases.size() ? base_code(bases[first + 1]) : 0));
  }
  for (const char letter : record.quality) bytes += static_cast<char>(letter - '!');
  if (record.quality.empty()) bytes.append(bases.size(), '\xFF');
}

/// Returns the two runs that replace a CIGAR too long for its field: one for the length of each sequence. The real
/// CIGAR goes in the CG tag.
std::vector<SamRun> placeholder_runs(const SamRecord& record) {
  const auto span = static_cast<std::uint32_t>(record.end - record.begin);
  if (const std::uint32_t longer = std::max(size_of(record.bases), span); longer > SamRun::max_length) {
    throw BadInput(fmt::format("BAM cannot hold the alignment of {}, with {} CIGAR runs and {} letters; write SAM",
                               files::excerpt(record.name), record.runs.size(), longer));
  }
  return {{size_of(record.bases), 'S'}, {span, 'N'}};
}

/// Encodes records as BAM, and passes them to the sink in BGZF blocks.
class BamFile final : public SamFile {
 public:
  BamFile(Sink sink, const SamHeader& header) : sink_(std::move(sink)), bytes_("BAM\1") {
    append_numbers(bytes_, size_of(header.text));
    append_numbers(bytes_.append(header.text), size_of(header.references));
    for (const auto& [name, length] : header.references) {
      append_numbers(bytes_, size_of(name) + 1);
      append_numbers(bytes_.append(name), '\0', length);
    }
    write_blocks(1);
  }

  void write(const SamRecord& record) override {
    const bool is_long = record.runs.size() > max_inline_runs;
    const std::vector<SamRun> runs = is_long ? placeholder_runs(record) : record.runs;
    const std::size_t start = bytes_.size();
    constexpr std::int32_t no_mate = -1;
    append_numbers(bytes_, std::uint32_t{0}, record.reference, record.begin,
                   static_cast<std::uint8_t>(record.name.size() + 1), record.mapping_quality, bin_of(record),
                   static_cast<std::uint16_t>(runs.size()), record.flags, size_of(record.bases), no_mate, no_mate,
                   std::int32_t{0});
    bytes_.append(record.name) += '\0';
    append_runs(bytes_, runs);
    append_read(bytes_, record);
    if (record.is_mapped()) {
      append_numbers(bytes_.append("ASi"), record.score);
      append_numbers(bytes_.append("NMI"), record.edit_distance);
    }
    if (is_long) {
      append_numbers(bytes_.append("CGBI"), size_of(record.runs));
      append_runs(bytes_, record.runs);
    }
    const auto size = static_cast<std::uint32_t>(bytes_.size() - start - sizeof(std::uint32_t));
    std::memcpy(&bytes_[start], &size, sizeof(size));
    write_blocks(bgzf_content_bytes);
  }

  void finish() override {
    write_blocks(1);
    if (!std::exchange(is_finished_, true)) sink_(bgzf_block({}));
  }

 private:
  /// Compresses and writes blocks for as long as at least `min_bytes` are buffered.
  void write_blocks(std::size_t min_bytes) {
    std::size_t written = 0;
    while (bytes_.size() - written >= min_bytes) {
      const std::string_view content = std::string_view(bytes_).substr(written, bgzf_content_bytes);
      sink_(bgzf_block(content));
      written += content.size();
    }
    bytes_.erase(0, written);
  }

  Sink sink_;
  std::string bytes_;
  bool is_finished_ = false;
};

}  // namespace

std::unique_ptr<SamFile> open_bam(Sink sink, const SamHeader& header) {
  return std::make_unique<BamFile>(std::move(sink), header);
}

}  // namespace yoke::align
