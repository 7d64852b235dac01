#pragma once

// Checks a printed alignment against its sequences, independently of the code that computed it.

#include <algorithm>
#include <functional>

#include "shell.hpp"

namespace yoke::testing {

/// A scoring scheme, held both as flags for `yoke align` and as a function that recomputes a CIGAR's score.
struct Rescorer {
  static Rescorer of_dna(int match, int mismatch, int open, int extend) {
    return {fmt::format("--match {} --mismatch {} --gap-open {} --gap-extend {}", match, mismatch, open, extend),
            [=](char a, char b) { return a == b ? match : mismatch; }, open, extend};
  }

  static Rescorer of_proteins() {
    std::istringstream text(read_file(test_data() / "align/BLOSUM62.txt"));
    std::string letters;
    std::getline(text, letters);
    std::erase(letters, ' ');
    std::map<std::pair<char, char>, int> scores;
    for (char row = 0; text >> row;) {
      for (const char column : letters) text >> scores[{row, column}];
    }
    return {"--matrix BLOSUM62 --gap-open 12 --gap-extend 1",
            [scores](char a, char b) {
              return scores.at({a, b});
            },
            12, 1};
  }

  /// Checks that the CIGAR covers the row's ranges and gives its score, and that the ranges are valid for `mode`.
  void check(const TableRow& row, const std::string& query, const std::string& target, std::string_view mode) const {
    const auto number = [&](const char* name) { return std::stoul(row.at(name)); };
    std::string query_part = query.substr(number("query_begin"), number("query_end") - number("query_begin"));
    const std::string target_part =
        target.substr(number("target_begin"), number("target_end") - number("target_begin"));
    if (row.at("strand") == "-") {
      std::ranges::reverse(query_part);
      for (char& base : query_part) base = "TGCA"[std::string_view("ACGT").find(base)];
    }
    EXPECT_EQ(std::to_string(score(row.at("cigar"), query_part, target_part)), row.at("score"));

    const bool whole_query = query_part.size() == query.size();
    const bool from_an_edge = number("query_begin") == 0 || number("target_begin") == 0;
    const bool to_an_edge = number("query_end") == query.size() || number("target_end") == target.size();
    EXPECT_TRUE(mode != "global" || (whole_query && target_part.size() == target.size()));
    EXPECT_TRUE(mode != "infix" || whole_query);
    EXPECT_TRUE(mode != "semiglobal" || row.at("cigar") == "*" || (from_an_edge && to_an_edge));
  }

  std::int64_t score(const std::string& cigar, std::string_view query, std::string_view target) const {
    std::int64_t total = 0;
    std::size_t i = 0;
    std::size_t j = 0;
    std::istringstream runs(cigar);
    char edit = 0;
    for (std::int64_t length = 0; runs >> length >> edit;) {
      if (edit == 'I' || edit == 'D') {
        total -= open + (length - 1) * extend;
        (edit == 'I' ? i : j) += length;
        continue;
      }
      for (; length > 0; --length, ++i, ++j) {
        if (edit != (query.at(i) == target.at(j) ? '=' : 'X')) ADD_FAILURE() << edit << " at query letter " << i;
        total += substitution(query[i], target[j]);
      }
    }
    EXPECT_EQ(std::pair(i, j), std::pair(query.size(), target.size()));
    return total;
  }

  std::string flags;
  std::function<int(char, char)> substitution;
  int open = 0;
  int extend = 0;
};

}  // namespace yoke::testing
