// Checks `yoke align` against the answers of parasail, Biopython and Opal.

#include "rescoring.hpp"

namespace yoke::testing {
namespace {

/// Returns the letters of each record in FASTA or FASTQ text.
std::vector<std::string> letters_in(const std::string& text) {
  std::vector<std::string> records;
  const std::vector<std::string> lines = split(text, '\n');
  for (std::size_t line = 0; line < lines.size(); ++line) {
    if (lines[line].starts_with('>') || lines[line].starts_with('@')) {
      records.emplace_back();
    } else if (lines[line].starts_with('+')) {
      ++line;
    } else {
      records.back() += lines[line];
    }
  }
  return records;
}

class KnownAnswers : public WithTestData {
 protected:
  std::string text_of(std::string_view file) const {
    return shell_.output_of(fmt::format(R"(gzip -dcf "$DATA/align/{}")", file));
  }
  std::string align(std::string_view queries, std::string_view targets, std::string_view flags) const {
    return shell_.output_of(fmt::format(R"(yoke align "$DATA/align/{}" "$DATA/align/{}" {})", queries, targets, flags));
  }

  void check_pairs(const std::string& name, const std::string& column, const Rescorer& scoring,
                   const std::string& mode) const {
    SCOPED_TRACE(name + " " + column);
    const std::string flags = "--pairs --mode " + mode + " " + scoring.flags;
    const auto expected = parse_table(text_of(name + "_expected.tsv"));
    const auto scores = parse_table(align(name + "_a.fa.gz", name + "_b.fa.gz", flags + " --score-only"));
    const auto traces = parse_table(align(name + "_a.fa.gz", name + "_b.fa.gz", flags));
    const auto queries = letters_in(text_of(name + "_a.fa.gz"));
    const auto targets = letters_in(text_of(name + "_b.fa.gz"));
    ASSERT_EQ(scores.size(), expected.size());
    ASSERT_EQ(traces.size(), expected.size());
    for (std::size_t i = 0; i < expected.size() && !HasFailure(); ++i) {
      SCOPED_TRACE(i);
      EXPECT_EQ(scores[i], (TableRow{{"query", expected[i].at("a")},
                                     {"target", expected[i].at("b")},
                                     {"score", expected[i].at(column)}}));
      EXPECT_EQ(traces[i].at("score"), expected[i].at(column));
      scoring.check(traces[i], queries[i], targets[i], mode);
    }
  }

  void check_long_pairs(const std::string& name) const {
    for (const std::string mode : {"local", "global", "semiglobal"})
      check_pairs(name, "linear_" + mode, Rescorer::of_dna(2, -1, 1, 1), mode);
    for (const std::string mode : {"local", "global"})
      check_pairs(name, "affine_" + mode, Rescorer::of_dna(2, -3, 5, 2), mode);
  }

  void check_all_modes(const std::string& name, const Rescorer& scoring) const {
    for (const std::string mode : {"local", "global", "semiglobal", "infix"}) check_pairs(name, mode, scoring, mode);
  }

 private:
  Shell shell_;
};

TEST_F(KnownAnswers, ThesisPairs) { check_long_pairs("thesis"); }
TEST_F(KnownAnswers, LongPairs) { check_long_pairs("long"); }
TEST_F(KnownAnswers, ProteinPairs) { check_all_modes("protein_pairs", Rescorer::of_proteins()); }
TEST_F(KnownAnswers, ReadPairs) { check_all_modes("readpairs", Rescorer::of_dna(1, -4, 7, 1)); }

TEST_F(KnownAnswers, ReadsOnBothStrands) {
  const Rescorer scoring = Rescorer::of_dna(1, -4, 7, 1);
  const auto expected = parse_table(text_of("reads_expected.tsv"));
  const auto forward =
      parse_table(align("reads_simulated.fq.gz", "reads_ref.fa", scoring.flags + " --score-only --strand forward"));
  const auto both = parse_table(align("reads_simulated.fq.gz", "reads_ref.fa", scoring.flags));
  const auto reads = letters_in(text_of("reads_simulated.fq.gz"));
  const auto reference = letters_in(text_of("reads_ref.fa"));
  ASSERT_EQ(both.size(), expected.size());
  for (std::size_t i = 0; i < expected.size() && !HasFailure(); ++i) {
    SCOPED_TRACE(i);
    EXPECT_EQ(forward.at(i).at("score"), expected[i].at("local_forward"));
    EXPECT_EQ(both[i].at("strand"), expected[i].at("best_strand"));
    EXPECT_EQ(both[i].at("score"), expected[i].at(both[i].at("strand") == "+" ? "local_forward" : "local_reverse"));
    scoring.check(both[i], reads[i], reference[0], "local");
  }
}

TEST_F(KnownAnswers, ProteinSearchWithTheDatabaseResidentAndInPieces) {
  const Rescorer scoring = Rescorer::of_proteins();
  const std::string table = text_of("protein_search_expected.tsv.gz");
  const std::vector<std::string> names = split(table.substr(0, table.find('\n')), '\t');
  const auto expected = parse_table(table);
  const auto queries = letters_in(text_of("protein_queries.fa"));
  const auto targets = letters_in(text_of("protein_db.fa.gz"));
  const auto best = parse_table(align("protein_queries.fa", "protein_db.fa.gz", "--top 10 --memory 2M"));
  ASSERT_EQ(best.size(), 10 * queries.size());

  std::string all = "query\ttarget\tscore\n";
  for (std::size_t query = 0; query < queries.size(); ++query) {
    const std::string& name = names.at(query + 1);
    std::set<std::pair<int, std::size_t>> best_first;
    for (std::size_t target = 0; target < expected.size(); ++target) {
      all += name + '\t' + expected[target].at("target") + '\t' + expected[target].at(name) + '\n';
      best_first.emplace(-std::stoi(expected[target].at(name)), target);
    }
    for (std::size_t rank = 0; rank < 10; ++rank) {
      const std::size_t target = best_first.extract(best_first.begin()).value().second;
      const TableRow& row = best[10 * query + rank];
      EXPECT_EQ(row.at("target") + ' ' + row.at("score"),
                expected[target].at("target") + ' ' + expected[target].at(name));
      scoring.check(row, queries[query], targets[target], "local");
    }
  }
  EXPECT_TRUE(align("protein_queries.fa", "protein_db.fa.gz", R"(--score-only --matrix "$DATA/align/BLOSUM62.txt")") ==
              all);
}

TEST_F(KnownAnswers, OutputIsTheSameForAnyDevicesThreadsPolicyAndMemory) {
  const auto all_jobs = [&](const std::string& flags) {
    return align("thesis_a.fa.gz", "thesis_b.fa.gz", "--pairs " + flags) +
           align("long_a.fa.gz", "long_b.fa.gz", "--pairs --mode global --format paf " + flags) +
           align("protein_queries.fa", "protein_pairs_b.fa.gz", "--top 3 --format blast6 " + flags) +
           align("reads_simulated.fq.gz", "reads_ref.fa", "--strand both --format bam " + flags);
  };
  const std::string expected = all_jobs("--threads 1 --policy fifo");
  for (const char* flags : {"--threads 2", "--threads 3 --policy small-first", "--threads 7 --memory 4M",
                            "--threads 1 --device cpu --device cpu", "--device cpu@2.5 --device cpu"}) {
    EXPECT_TRUE(all_jobs(flags) == expected) << flags;
  }
}

/// Expands a repeat such as "AC*3" to "ACACAC".
std::string expand_repeat(const std::string& text) {
  const std::vector<std::string> parts = split(text, '*');
  std::string letters;
  for (int count = parts.size() == 2 ? std::stoi(parts[1]) : 1; count > 0; --count) letters += parts[0];
  return letters;
}

TEST(EdgeCases, AllMatch) {
  const Shell shell;
  const auto cases = parse_table(read_file(YOKE_SOURCE_DIR "/cli/tests/edge_cases.tsv"));
  ASSERT_EQ(cases.size(), 12);
  for (const TableRow& expected : cases) {
    SCOPED_TRACE(expected.at("name"));
    const auto number = [&](const char* name) { return std::stoi(expected.at(name)); };
    const Rescorer scoring = Rescorer::of_dna(number("match"), number("mismatch"), number("open"), number("extend"));
    const std::string query = expand_repeat(expected.at("a"));
    const std::string target = expand_repeat(expected.at("b"));
    shell.folder.write("a.fa", ">a\n" + query);
    shell.folder.write("b.fa", ">b\n" + target);
    const std::string command =
        "yoke align a.fa b.fa --strand forward --mode " + expected.at("mode") + " " + scoring.flags;

    EXPECT_EQ(shell.output_of(command + " --score-only"), "query\ttarget\tscore\na\tb\t" + expected.at("score") + "\n");
    const TableRow row = parse_table(shell.output_of(command)).at(0);
    EXPECT_EQ(row.at("score"), expected.at("score"));
    scoring.check(row, query, target, expected.at("mode"));
    if (expected.at("cigar") == ".") continue;
    EXPECT_EQ(std::tie(row.at("cigar"), row.at("query_begin"), row.at("target_begin")),
              std::tie(expected.at("cigar"), expected.at("begin_a"), expected.at("begin_b")));
  }
}

}  // namespace
}  // namespace yoke::testing
