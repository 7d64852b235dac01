#include "io/sam_writer.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "io/letter_loops.hpp"
#include "io/sam_file.hpp"
#include "io/sam_header.hpp"
#include "io/text_formats.hpp"

namespace yoke::align {
namespace {

/// Returns the SEQ field: upper case, with T for U, and N for any other letter that BAM lacks.
std::string sam_bases(const Sequence& query, Strand strand) {
  static const LetterTable table = [] {
    LetterTable by_letter{};
    for (std::size_t letter = 0; letter < by_letter.size(); ++letter) {
      by_letter[letter] = base_letters[base_code(static_cast<char>(letter))];
    }
    return by_letter;
  }();
  const std::string other_strand = strand == Strand::reverse ? reverse_complement(query.letters) : "";
  std::string bases(query.letters.size(), '\0');
  map_letters(table, strand == Strand::reverse ? other_strand : query.letters,
              reinterpret_cast<std::uint8_t*>(bases.data()));
  return bases;
}

std::vector<SamRun> sam_runs(const Alignment& alignment, std::size_t query_length) {
  std::vector<SamRun> runs;
  runs.reserve(alignment.cigar.size() + 2);
  const auto append = [&](char operation, std::uint32_t length) {
    while (length > 0) {
      const std::uint32_t part = std::min(length, SamRun::max_length);
      runs.push_back({part, operation});
      length -= part;
    }
  };
  std::uint32_t left_clip = alignment.query_begin;
  auto right_clip = static_cast<std::uint32_t>(query_length - alignment.query_end);
  if (alignment.strand == Strand::reverse) std::swap(left_clip, right_clip);

  append('S', left_clip);
  for (const CigarRun& run : alignment.cigar) append(static_cast<char>(run.edit), run.length);
  append('S', right_clip);
  return runs;
}

/// Converts hits to SAM records. It buffers the hits of one query, because the primary alignment is the best of them
/// and is known only after the last.
class SamWriter final : public HitWriter {
 public:
  SamWriter(Sink sink, const WriterOptions& options, SamHeader header)
      : file_((options.format == Format::bam ? open_bam : open_sam)(std::move(sink), header)),
        reference_ids_(std::move(header.reference_ids)),
        options_{.scoring = options.scoring, .max_mapped_e_value = options.max_mapped_e_value},
        has_bases_(options.scoring.substitution.alphabet() == Alphabet::nucleotide) {}

  void write(Hit hit) override {
    if (!query_ || hit.query_index != query_index_) {
      write_held_query();
      check_sam_query_name(hit.query->name, hit.query_index);
      query_ = hit.query;
      query_index_ = hit.query_index;
    }
    if (!is_mapped(hit, options_)) return;
    const auto edit_distance = static_cast<std::uint32_t>(summarize(hit, options_.scoring).edit_distance);
    held_.push_back(
        {reference_ids_.at(hit.target_index), edit_distance, mapping_quality_of(hit), std::move(hit.alignment)});
  }

  void finish() override {
    write_held_query();
    file_->finish();
  }

 private:
  struct Placement {
    std::int32_t reference_id = -1;
    std::uint32_t edit_distance = 0;
    std::uint8_t mapping_quality = 0;
    Alignment alignment;
  };

  void write_held_query() {
    if (!query_) return;
    if (held_.empty()) file_->write(record_of_query(Strand::forward));
    const auto best = std::ranges::max_element(held_, {}, [](const Placement& held) { return held.alignment.score; });
    for (const Placement& placement : held_) write_placement(placement, &placement == &*best);
    held_.clear();
    query_.reset();
  }

  void write_placement(const Placement& placement, bool is_primary) {
    const Alignment& alignment = placement.alignment;
    SamRecord record = record_of_query(alignment.strand);
    record.flags =
        (is_primary ? 0 : SamRecord::secondary) | (alignment.strand == Strand::reverse ? SamRecord::reverse : 0);
    record.reference = placement.reference_id;
    record.begin = static_cast<std::int32_t>(alignment.target_begin);
    record.end = static_cast<std::int32_t>(alignment.target_end);
    record.runs = sam_runs(alignment, query_->letters.size());
    record.mapping_quality = placement.mapping_quality;
    record.score = static_cast<std::int32_t>(std::lround(alignment.real_score()));
    record.edit_distance = placement.edit_distance;
    file_->write(record);
  }

  SamRecord record_of_query(Strand strand) const {
    if (!has_bases_) return {.name = query_->name};
    SamRecord record{.name = query_->name, .bases = sam_bases(*query_, strand), .quality = query_->quality};
    if (strand == Strand::reverse) std::reverse(record.quality.begin(), record.quality.end());
    return record;
  }

  std::unique_ptr<SamFile> file_;
  std::vector<std::int32_t> reference_ids_;
  WriterOptions options_;
  bool has_bases_;  // False for proteins, because SEQ cannot hold amino acids.
  std::shared_ptr<const Sequence> query_;
  std::size_t query_index_ = 0;
  std::vector<Placement> held_;
};

}  // namespace

std::unique_ptr<HitWriter> make_sam_writer(Sink sink, const WriterOptions& options) {
  return std::make_unique<SamWriter>(std::move(sink), options, make_sam_header(options));
}

}  // namespace yoke::align
