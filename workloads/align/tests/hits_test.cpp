// Tests the stages after a pair's best alignment: cut-offs, ties, further hits, circles, frames and mapping quality.

#include <gmock/gmock.h>

#include <algorithm>

#include "tests/job_support.hpp"

namespace yoke::align {
namespace {

using test_support::alignment_device;
using test_support::dna_family;
using test_support::dna_scoring;
using test_support::HitRow;
using test_support::RandomResidues;
using test_support::rows_of;
using test_support::to_letters;
using ::testing::ElementsAre;

Options blastn_options() { return {.scoring = default_scoring(Alphabet::nucleotide)}; }

std::vector<Hit> hits_of(const Options& options, std::vector<Sequence> queries, std::vector<Sequence> targets,
                         std::size_t top = 0, std::size_t memory_bytes = 0) {
  const Database database(Aligner(alignment_device({.threads = 2, .memory_bytes = memory_bytes}), options),
                          *list_sequences(std::move(targets)));
  std::vector<Hit> hits;
  const HitSink keep = [&](Hit hit) { hits.push_back(std::move(hit)); };
  const std::unique_ptr<SequenceSource> source = list_sequences(std::move(queries));
  top > 0 ? database.search(*source, top, keep) : database.align_all(*source, keep);
  return hits;
}

std::vector<HitRow> as_rows(const std::vector<Hit>& hits) {
  return rows_of([&](const HitSink& sink) { std::ranges::for_each(hits, sink); });
}

std::string random_bases(std::uint32_t seed, std::size_t length) {
  return to_letters(RandomResidues(seed, 4).unrelated(length));
}

/// Filters and ranks the hits of an all-against-all job as a search with `options` must.
std::vector<Hit> filtered_by_hand(std::vector<Hit> all, const Options& options, std::size_t top) {
  const Cutoffs& cutoffs = options.cutoffs;
  std::erase_if(all, [&](const Hit& hit) {
    const HitSummary summary = summarize(hit, options.scoring);
    return hit.significance->e_value > cutoffs.e_value.value_or(1e300) ||
           hit.alignment.score < cutoffs.min_score.value_or(0) || summary.identity < cutoffs.min_identity.value_or(0) ||
           summary.query_coverage < cutoffs.min_coverage.value_or(0);
  });
  if (top == 0) return all;
  std::ranges::stable_sort(all, {}, [](const Hit& hit) { return std::pair(hit.query_index, -hit.alignment.score); });
  std::vector<Hit> kept;
  for (std::size_t rank = 0; const Hit& hit : all) {
    rank = !kept.empty() && kept.back().query_index == hit.query_index ? rank + 1 : 0;
    if (rank < top || (options.ties && kept.back().alignment.score == hit.alignment.score)) kept.push_back(hit);
  }
  return kept;
}

TEST(Cutoffs, GiveWhatFilteringAllHitsDoes) {
  const std::vector<Sequence> queries = dna_family(1, 6, 80);
  const std::vector<Sequence> targets = dna_family(2, 70, 120);
  const std::vector<Hit> all = hits_of(blastn_options(), queries, targets);
  for (const Cutoffs& cutoffs : {Cutoffs{}, Cutoffs{.e_value = 1e-4}, Cutoffs{.min_score = 30},
                                 Cutoffs{.min_identity = 93.1}, Cutoffs{.e_value = 1, .min_coverage = 50.1}}) {
    for (const auto& [top, ties] : {std::pair(0, false), {1, true}, {3, false}, {20, true}}) {
      Options options = blastn_options();
      options.cutoffs = cutoffs;
      options.ties = ties;
      const std::vector<Hit> expected = filtered_by_hand(all, options, top);
      ASSERT_FALSE(expected.empty());
      EXPECT_EQ(as_rows(hits_of(options, queries, targets, top)), as_rows(expected)) << "top " << top;
      options.score_only = true;
      EXPECT_EQ(hits_of(options, queries, targets, top).size(), expected.size());
    }
  }
}

TEST(OneDatabase, MeetsItselfOnceForEachPair) {
  const std::vector<Sequence> records = dna_family(3, 40, 90);
  for (const bool score_only : {false, true}) {
    Options options = blastn_options();
    options.score_only = score_only;
    std::vector<Hit> expected = hits_of(options, records, records);
    std::erase_if(expected, [](const Hit& hit) { return hit.target_index <= hit.query_index; });
    const Database database(Aligner(alignment_device(), options), *list_sequences(records));
    EXPECT_EQ(rows_of([&](const HitSink& sink) { database.align_all(sink); }), as_rows(expected));
  }
}

/// Applies the rule for further hits literally: it aligns every uncovered part anew for each hit.
std::vector<std::int32_t> scores_by_the_rule(const std::string& query, const std::string& target,
                                             std::int32_t min_score) {
  Options options = blastn_options();
  options.both_strands = true;
  const Aligner aligner(alignment_device(), options);
  std::array covered{std::string(query.size(), '.'), std::string(target.size(), '.')};
  std::vector<std::int32_t> scores;
  while (true) {
    Alignment best;
    for (const int side : {0, 1}) {
      for (std::size_t begin = covered[side].find('.'); begin != std::string::npos;) {
        const std::size_t end = covered[side].find('#', begin);
        Alignment found = side == 0 ? aligner.align(query.substr(begin, end - begin), target)
                                    : aligner.align(query, target.substr(begin, end - begin));
        (side == 0 ? found.query_begin : found.target_begin) += begin;
        (side == 0 ? found.query_end : found.target_end) += begin;
        if (found.score > best.score) best = found;
        begin = covered[side].find('.', end);
      }
    }
    if (best.score < min_score) return scores;
    scores.push_back(best.score);
    std::fill(covered[0].begin() + best.query_begin, covered[0].begin() + best.query_end, '#');
    std::fill(covered[1].begin() + best.target_begin, covered[1].begin() + best.target_end, '#');
  }
}

TEST(FurtherHits, FollowTheirRuleWithCopiesInBothSequences) {
  for (std::uint32_t seed = 0; seed < 6; ++seed) {
    RandomResidues random(seed, 4);
    const std::array units{random.unrelated(90), random.unrelated(140)};
    const auto with_copies = [&](int count) {
      std::string letters;
      for (int copy = 0; copy < count; ++copy) {
        const test_support::Residues& unit = units[random.below(2)];
        const std::string mutated = to_letters(random.relative(unit, unit.size()));
        letters += to_letters(random.unrelated(random.below(200))) +
                   (random.below(2) == 0 ? mutated : reverse_complement(mutated));
      }
      return letters;
    };
    const std::string query = with_copies(3);
    const std::string target = with_copies(5);
    Options options = blastn_options();
    options.hits = all_hits;
    options.cutoffs.min_score = 40;
    std::vector<std::int32_t> scores;
    for (const Hit& hit : hits_of(options, {{"q", query}}, {{"t", target}})) scores.push_back(hit.alignment.score);
    EXPECT_GE(scores.size(), 2);
    EXPECT_EQ(scores, scores_by_the_rule(query, target, 40)) << seed;
  }
}

TEST(FurtherHits, FindEverySiteOfAPrimerInALongTarget) {
  const std::string primer = "GTGYCAGCMGCCGCGGTAA";
  std::string genome = random_bases(5, 70'000);
  std::vector<std::uint32_t> sites;
  // The spacing makes sites fall on the borders of the pieces that a long target is cut into.
  for (std::uint32_t begin = 0; begin + primer.size() <= genome.size(); begin += 1023) {
    const std::string site = sites.size() % 3 == 0 ? "GTGCCAGCAGCCGCGGTAA" : "GTGTCAGCCGCCGTGGTAA";
    genome.replace(begin, site.size(), sites.size() % 2 == 0 ? site : reverse_complement(site));
    sites.push_back(begin);
  }
  Options options = blastn_options();
  options.mode = Mode::infix;
  options.hits = all_hits;
  options.cutoffs.min_identity = 94;
  std::vector<std::uint32_t> found;
  for (const Hit& hit : hits_of(options, {{"primer", primer}}, {{"genome", genome}}))
    found.push_back(hit.alignment.target_begin);
  EXPECT_THAT(found, ::testing::UnorderedElementsAreArray(sites));
}

TEST(Circles, GiveTheSameHitsWhereverTheyAreCut) {
  const std::string gene = random_bases(6, 60);
  const std::string circle = gene + random_bases(7, 100) + reverse_complement(gene).substr(0, 50) + random_bases(8, 90);
  for (const std::size_t origin : {0, 1, 30, 59, 60, 185, 299}) {
    const std::string target = circle.substr(origin) + circle.substr(0, origin);
    Options options = blastn_options();
    options.circular = true;
    options.hits = all_hits;
    // The small device has no memory to keep the target resident.
    for (const auto& [top, memory_bytes] : {std::pair(0, 0), {1, 0}, {1, 256 << 10}}) {
      const std::vector<Hit> hits = hits_of(options, {{"gene", gene}}, {{"circle", target}}, top, memory_bytes);
      ASSERT_EQ(hits.size(), 2) << origin;
      EXPECT_EQ(to_string(hits[0].alignment.cigar), "60=");
      EXPECT_EQ((hits[0].alignment.target_begin + origin) % circle.size(), 0);
      EXPECT_EQ(aligned_rows(hits[0], options.scoring).target, gene);
      EXPECT_EQ((hits[1].alignment.target_begin + origin) % circle.size(), 160);
    }
  }
}

TEST(Translation, FindsAGeneInEachFrameOfEitherSequence) {
  const Sequence protein{"protein", "MKWHFCYWDEW"};
  const std::string gene = "ATGAAATGGCATTTTTGTTATTGGGATGAATGG";
  for (const int frame : {1, 2, 3, -1, -2, -3}) {
    const std::size_t offset = 5 + std::abs(frame);
    const std::string forward = std::string(offset, 'C') + gene + "CCCC";
    const Sequence dna{"dna", frame > 0 ? forward : reverse_complement(forward)};
    const std::size_t begin = frame > 0 ? offset : 4;
    for (const std::size_t top : {0, 1}) {
      Options options{.scoring = default_scoring(Alphabet::protein), .translate = Translate::query};
      const Hit blastx = hits_of(options, {dna}, {protein}, top).at(0);
      EXPECT_EQ(std::tuple(int{blastx.alignment.query_frame}, blastx.alignment.query_begin, blastx.alignment.query_end),
                std::tuple(frame, begin, begin + 33));
      EXPECT_EQ(aligned_rows(blastx, options.scoring).query, protein.letters);

      options.translate = Translate::target;
      const Hit tblastn = hits_of(options, {protein}, {dna}, top).at(0);
      EXPECT_EQ(
          std::tuple(int{tblastn.alignment.target_frame}, tblastn.alignment.target_begin, tblastn.alignment.target_end),
          std::tuple(frame, begin, begin + 33));
      EXPECT_EQ(aligned_rows(tblastn, options.scoring).target, protein.letters);

      options.translate = Translate::both;
      const Hit tblastx = hits_of(options, {{"gene", gene}}, {dna}, top).at(0);
      EXPECT_EQ(frame_text(tblastx.alignment), fmt::format("+1/{:+}", frame));
      EXPECT_EQ(tblastx.alignment.score, blastx.alignment.score);
    }
  }
}

TEST(MappingQuality, FollowsTheLeadOverTheNextBestPlace) {
  const std::string read = random_bases(9, 100);
  std::string variant = read;
  variant[50] = variant[50] == 'A' ? 'C' : 'A';
  std::string tandem;
  for (int copy = 0; copy < 11; ++copy) tandem += read.substr(0, 10);
  const std::string spacer = random_bases(10, 300);
  const auto quality = [](const std::string& query, std::vector<Sequence> targets) {
    Options options = blastn_options();
    options.mapping = true;
    return int{hits_of(options, {{"read", query}}, std::move(targets), 1).at(0).mapping_quality.value()};
  };
  EXPECT_EQ(quality(read, {{"unique", spacer + read}}), 60);
  // One mismatch costs 5, and blastn's lambda is 0.625: 10 * 0.625 * 5 / ln(10) is 13.6.
  EXPECT_EQ(quality(read, {{"before", variant + spacer + read}}), 14);
  EXPECT_EQ(quality(read, {{"other", variant}, {"own", spacer + read}}), 14);
  EXPECT_EQ(quality(read, {{"strands", reverse_complement(read) + spacer + read}}), 0);
  EXPECT_EQ(quality(tandem.substr(0, 100), {{"tandem", spacer + tandem + spacer}}), 0);
  // The halves of a chimeric read do not compete.
  EXPECT_EQ(quality(read + spacer.substr(0, 99), {{"apart", spacer + std::string(200, 'A') + read}}), 60);
}

TEST(AmbiguousBases, ScoreAlikeWhateverElseIsInTheirTask) {
  std::vector<Sequence> reads = dna_family(11, 90, 60);
  const std::vector<Sequence> targets = dna_family(12, 3, 200);
  const std::vector<HitRow> plain = as_rows(hits_of(blastn_options(), reads, targets));
  for (const char* last : {"ACNNGT", "ACRYGT"}) {
    reads.push_back({"last", last});
    std::vector<HitRow> mixed = as_rows(hits_of(blastn_options(), reads, targets));
    mixed.resize(plain.size());
    EXPECT_EQ(mixed, plain);
  }
  const Aligner global(alignment_device(), {dna_scoring(2, -3, 5, 2), Mode::global});
  std::vector<std::int32_t> scores;
  for (const char* query : {"ANT", "ART", "AYT", "AIT"}) scores.push_back(global.align(query, "AGT").score);
  EXPECT_THAT(scores, ElementsAre(4, 6, 1, 4));
}

}  // namespace
}  // namespace yoke::align
