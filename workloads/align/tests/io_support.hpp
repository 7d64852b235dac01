#pragma once

// Helpers for the tests of readers, writers and scorings.

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/files.hpp"
#include "yoke/align/writer.hpp"
#include "yoke/error.hpp"

namespace yoke::align::io_support {

/// Runs a shell command, which must succeed, and returns its stdout and stderr together.
inline std::string output_of(const std::string& command) {
  FILE* pipe = popen(("(" + command + ") 2>&1").c_str(), "r");
  std::string output;
  for (int byte = fgetc(pipe); byte != EOF; byte = fgetc(pipe)) output += static_cast<char>(byte);
  EXPECT_EQ(pclose(pipe), 0) << command << '\n' << output;
  return output;
}

inline std::string gzipped(std::string_view text) {
  return output_of("gzip -n < " + yoke::testing::ScratchFolder().write("plain", text));
}

/// Reads all of `source`, and returns each record as "name letters" or "name letters quality".
inline std::vector<std::string> drain(SequenceSource& source) {
  std::vector<std::string> records;
  while (const std::optional<Sequence> record = source.next()) {
    records.push_back(record->name + ' ' + record->letters + (record->quality.empty() ? "" : ' ' + record->quality));
  }
  return records;
}

inline std::vector<std::string> records_in(std::string_view content) {
  return drain(*read_sequences(yoke::testing::ScratchFolder().write("input", content)));
}

/// Matches a callable that throws `Thrown` with all of `parts` in its message.
template <typename Thrown>
auto throws_saying(const auto&... parts) {
  return ::testing::ThrowsMessage<Thrown>(::testing::AllOf(::testing::HasSubstr(parts)...));
}

inline std::shared_ptr<const Sequence> shared_sequence(std::string name, std::string letters,
                                                       std::string quality = "") {
  return std::make_shared<Sequence>(Sequence{std::move(name), std::move(letters), std::move(quality)});
}

inline WriterOptions options_for(Format format, const std::vector<std::shared_ptr<const Sequence>>& targets = {}) {
  return {.format = format,
          .scoring = default_scoring(Alphabet::nucleotide),
          .target_count = targets.size(),
          .target = [targets](std::size_t index) { return targets.at(index); }};
}

inline std::string text_of(const WriterOptions& options, const std::vector<Hit>& hits) {
  std::string text;
  const std::unique_ptr<HitWriter> writer = make_writer(options, [&](std::string_view bytes) { text += bytes; });
  for (const Hit& hit : hits) writer->write(hit);
  writer->finish();
  return text;
}

/// Returns the hit that `blastn -task blastn` 2.12.0 finds for these two sequences.
inline Hit blastn_reverse_hit() {
  return {.query = shared_sequence("q", "CCCGTTTTCTGCCATTTAACTGATCTTTCCGTCGCTCGACAACACTAGTTCGAAAAACTCTGTTAGGGAAACCCCC"),
          .target = shared_sequence(
              "t", "CCGTAATGCCTTTCCCTAACAGAGTTTTTCGAACTCGTGTTGTCGAGCGACGGAATTAGATCAGTTAAATGGCAGAAAACTGGCAGGGCT"),
          .alignment = {.score = 123,
                        .strand = Strand::reverse,
                        .query_begin = 0,
                        .query_end = 71,
                        .target_begin = 10,
                        .target_end = 83,
                        .cigar = {{Edit::match, 25},
                                  {Edit::mismatch, 1},
                                  {Edit::match, 19},
                                  {Edit::deletion, 2},
                                  {Edit::match, 23},
                                  {Edit::mismatch, 1},
                                  {Edit::match, 2}}},
          .significance = Significance{.bit_score = 112.193, .e_value = 1.80201e-30}};
}

}  // namespace yoke::align::io_support
