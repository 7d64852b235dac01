#pragma once

// Helpers with which the CPU and GPU tests compare their kernels with the reference.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <optional>

#include "kernels/declarations.hpp"
#include "kernels/reference/reference.hpp"
#include "tests/alignment_printing.hpp"
#include "tests/random_pairs.hpp"
#include "yoke/align/align.hpp"

namespace yoke::align::kernels {

using test_support::match_mismatch_model;
using test_support::matrix_model;
using test_support::RandomResidues;
using test_support::Residues;

inline constexpr std::array every_mode{Mode::local, Mode::global, Mode::semiglobal, Mode::infix};

/// A scoring to test, the number of distinct codes in its sequences, and the lane width that the strip kernel needs.
struct ScoringCase {
  const char* name;
  Model model;
  unsigned letters;
  std::size_t strip_lane_bytes;
};

inline Model with_neutral_code(Model model) {
  model.scores[neutral_code].fill(0);
  for (auto& row : model.scores) row[neutral_code] = 0;
  return model;
}

/// Returns scorings that select every variant of the strip kernel, including some at the limits between variants.
inline const std::vector<ScoringCase>& scoring_cases() {
  static const std::vector<ScoringCase> all{
      {"linear", match_mismatch_model(2, -1, 1, 1), 4, 1},
      {"affine", match_mismatch_model(2, -3, 5, 2), 4, 1},
      {"neutral", with_neutral_code(match_mismatch_model(2, -3, 5, 2)), 5, 1},
      {"fullest_bytes", match_mismatch_model(4, -30, 7, 2), 2, 1},
      {"forbidden_mismatch", match_mismatch_model(1, -1000, 3, 1), 2, 2},
      {"free_gaps", match_mismatch_model(1, 0, 0, 0), 4, 1},
      {"free_extension", match_mismatch_model(3, -2, 9, 0), 4, 1},
      {"edit_distance", match_mismatch_model(0, -1, 1, 1), 4, 1},
      {"rewarded_mismatch", match_mismatch_model(3, 1, 2, 1), 4, 1},
      {"wide_compared", match_mismatch_model(100, -100, 100, 50), 4, 2},
      {"narrow_matrix", matrix_model(4, 6, 1), 5, 1},
      {"protein_like", matrix_model(11, 12, 1), code_count, 2},
      {"dear_gaps", matrix_model(127, 430, 30), 4, 2},
      {"huge", matrix_model(30'000, 50'000, 4'000), 6, 4},
  };
  return all;
}

/// Sequences in the form that a kernel takes: one array of codes, and a range for each sequence.
struct EncodedSequences {
  void add(const Residues& sequence) {
    ranges.push_back({codes.size(), sequence.size()});
    codes.insert(codes.end(), sequence.begin(), sequence.end());
  }
  Codes operator[](std::size_t index) const { return Codes(codes).subspan(ranges[index].offset, ranges[index].length); }
  std::size_t size() const { return ranges.size(); }

  Residues codes;
  std::vector<SequenceRange> ranges;
};

/// A fixture that runs the alignment kernels on one device, and compares their results with the reference.
class KernelChecks : public ::testing::Test {
 protected:
  void open_device(std::string_view spec, DeviceOptions options) {
    register_kernels(options.kernels);
    device = open(spec, options);
  }

  template <class Element>
  std::vector<Element> run(const AlignKernel<Element>& kernel, const Model& model, EncodedSequences queries,
                           EncodedSequences targets, unsigned threads = 1, std::vector<Threshold> thresholds = {}) {
    return device->run(kernel(std::vector{model}, std::move(queries.codes), std::move(queries.ranges),
                              std::move(targets.codes), std::move(targets.ranges), std::move(thresholds))
                           .threads(threads));
  }

  /// Calls `check(model, random)` for every scoring in every mode.
  template <class Check>
  static void for_each_model(const Check& check) {
    std::uint32_t seed = 0;
    for (const ScoringCase& scoring : scoring_cases()) {
      for (const Mode mode : every_mode) {
        SCOPED_TRACE(fmt::format("{} in mode {}", scoring.name, static_cast<int>(mode)));
        Model model = scoring.model;
        model.mode = static_cast<std::int32_t>(mode);
        RandomResidues random(++seed, scoring.letters);
        check(model, random);
        if (HasFailure()) return;
      }
    }
  }

  void expect_pairs_as_reference(const Model& model, const EncodedSequences& queries, const EncodedSequences& targets,
                                 unsigned threads = 1) {
    const std::vector<std::int32_t> scores = run(score_pairs, model, queries, targets, threads);
    const std::vector<Alignment> traces = unpack(run(trace_pairs, model, queries, targets, threads), queries.size());
    const Rules rules(model);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      SCOPED_TRACE(fmt::format("pair {}: {} x {}", i, queries[i].size(), targets[i].size()));
      const Alignment expected = align_reference(rules, queries[i], targets[i]);
      ASSERT_EQ(scores.at(i), expected.score);
      ASSERT_EQ(traces[i], expected);
    }
  }

  void expect_all_as_reference(const Model& model, const EncodedSequences& queries, const EncodedSequences& targets) {
    const Rules rules(model);
    std::vector<std::int32_t> expected;
    for (std::size_t q = 0; q < queries.size(); ++q) {
      for (std::size_t t = 0; t < targets.size(); ++t)
        expected.push_back(align_reference(rules, queries[q], targets[t]).score);
    }
    EXPECT_EQ(run(score_all, model, queries, targets), expected);
  }

  std::optional<Device> device;
};

}  // namespace yoke::align::kernels
