// Tests the CUDA alignment kernels against the reference and the CPU kernels.

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/packed_host.hpp"
#include "kernels/cuda/wavefront_host.hpp"
#include "support/gpu.hpp"
#include "tests/job_support.hpp"
#include "tests/kernel_checks.hpp"

namespace yoke::align::kernels {
namespace {

class GpuKernels : public KernelChecks {
 protected:
  void SetUp() override {
    if (!testing::has_gpu()) GTEST_SKIP() << testing::no_gpu;
    open_device("cuda:0", {.threads = 2});
  }

  /// Like `for_each_model`. To save time on the emulated GPU, it runs each scoring in only one mode, which varies.
  template <class Check>
  void for_models(const Check& check) const {
    const auto shift = std::hash<std::string_view>()(::testing::UnitTest::GetInstance()->current_test_info()->name());
    std::size_t number = 0;
    for_each_model([&](const Model& model, RandomResidues& random) {
      const std::size_t mode = number % every_mode.size();
      const std::size_t scoring = number++ / every_mode.size();
      if (!testing::is_emulated(*device) || (scoring + shift) % every_mode.size() == mode) check(model, random);
    });
  }

  /// Adds empty sequences until the task has so many pairs that long queries go to the packed kernel too.
  static void pad_to_many_pairs(EncodedSequences& sequences) { sequences.ranges.resize(1024); }

  void expect_scores_as_reference(const Model& model, const EncodedSequences& queries,
                                  const EncodedSequences& targets) {
    const Rules rules(model);
    std::vector<std::int32_t> expected;
    for (std::size_t i = 0; i < queries.size(); ++i)
      expected.push_back(align_reference(rules, queries[i], targets[i]).score);
    EXPECT_EQ(run(score_pairs, model, queries, targets), expected);
  }

  template <class Element>
  std::vector<Element> run_on_cpu(const AlignKernel<Element>& kernel, const Model& model, EncodedSequences queries,
                                  EncodedSequences targets) const {
    return cpu_.run(kernel(std::vector{model}, std::move(queries.codes), std::move(queries.ranges),
                           std::move(targets.codes), std::move(targets.ranges), std::vector<Threshold>()));
  }

  template <class Element>
  std::string refusal(const AlignKernel<Element>& kernel, const EncodedSequences& queries,
                      const EncodedSequences& targets) {
    try {
      run(kernel, match_mismatch_model(2, -1, 1, 1), queries, targets);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }

 private:
  Device cpu_ = test_support::alignment_device();
};

EncodedSequences copies_of(const Residues& sequence, std::size_t count) {
  EncodedSequences packed;
  packed.add(sequence);
  packed.ranges.resize(count, packed.ranges[0]);
  return packed;
}

TEST_F(GpuKernels, SmallPairsInEveryModeAndScoring) {
  for_each_model([&](const Model& model, RandomResidues& random) {
    EncodedSequences queries;
    EncodedSequences targets;
    for (const std::size_t rows : {0, 1, 9, 30}) {
      for (const std::size_t columns : {0, 1, 17, 35}) {
        const Residues query = random.below(4) == 0 ? random.repeat(rows) : random.unrelated(rows);
        queries.add(query);
        targets.add(random.below(3) == 0 ? random.repeat(columns) : random.relative(query, columns));
      }
    }
    expect_pairs_as_reference(model, queries, targets);
  });
}

TEST_F(GpuKernels, PairsAroundTheEdgesOfLanesStripsAndTiles) {
  for_models([&](const Model& model, RandomResidues& random) {
    const std::array<std::size_t, 11> widths{0, 15, 16, 31, 32, 33, 127, 128, 129, 256, 300};
    EncodedSequences queries;
    EncodedSequences targets;
    for (const std::size_t rows : {7, 8, 64, 65, 128, 129, 192, 193, 255, 256, 257, 512, 513, 777}) {
      const Residues query = random.below(5) == 0 ? random.repeat(rows) : random.unrelated(rows);
      const std::size_t columns = widths.at(random.below(widths.size()));
      queries.add(query);
      targets.add(random.below(4) == 0 ? random.repeat(columns) : random.relative(query, columns));
    }
    expect_pairs_as_reference(model, queries, targets);
  });
}

TEST_F(GpuKernels, PairsOfSeveralPassesShareWarpsInALargeTask) {
  for_models([&](Model model, RandomResidues& random) {
    if (random.below(2) == 0) model.scratch_goal_bytes = 0;
    EncodedSequences queries;
    EncodedSequences targets;
    for (const std::size_t rows : {257, 300, 384, 385, 512, 513, 600, 256}) {
      const Residues query = random.unrelated(rows);
      queries.add(query);
      targets.add(random.relative(query, rows == 256 ? 400 : random.below(150)));
    }
    pad_to_many_pairs(queries);
    pad_to_many_pairs(targets);
    expect_scores_as_reference(model, queries, targets);
  });
}

TEST_F(GpuKernels, SearchEitherWayRound) {
  for_models([&](const Model& model, RandomResidues& random) {
    EncodedSequences few;
    EncodedSequences many;
    const Residues ancestor = random.unrelated(300);
    for (const std::ptrdiff_t length : {0, 70, 130, 200, 300})
      few.add(Residues(ancestor.begin(), ancestor.begin() + length));
    for (std::size_t i = 0; i < 19; ++i) many.add(i % 2 == 0 ? random.unrelated(i) : random.relative(ancestor, 3 * i));
    expect_all_as_reference(model, few, many);
    expect_all_as_reference(model, many, few);
  });
}

TEST_F(GpuKernels, SearchWithQueriesOfSeveralPasses) {
  for_models([&](Model model, RandomResidues& random) {
    if (random.below(2) == 0) model.scratch_goal_bytes = 0;
    EncodedSequences queries;
    EncodedSequences targets;
    const Residues ancestor = random.unrelated(520);
    queries.add(ancestor);
    queries.add(Residues(ancestor.begin() + 20, ancestor.end()));
    for (std::size_t i = 0; i < 40; ++i) targets.add(random.relative(ancestor, random.below(i < 3 ? 200 : 30)));
    targets.ranges.resize(512);
    expect_all_as_reference(model, queries, targets);
  });
}

TEST_F(GpuKernels, BoundsOfSeveralPassesAreNeverBelowTheScores) {
  RandomResidues random(5, 20);
  const Model model = match_mismatch_model(3, -2, 6, 1);
  const Residues ancestor = random.unrelated(520);
  const EncodedSequences query = copies_of(ancestor, 1);
  EncodedSequences targets;
  for (std::ptrdiff_t start = 0; start < 480; start += 15)
    targets.add(random.relative(Residues(ancestor.begin() + start, ancestor.end()), 50));
  pad_to_many_pairs(targets);
  const std::vector<std::int32_t> scores = run_on_cpu(score_all, model, query, targets);
  EXPECT_THAT(run(bound_all, model, query, targets),
              ::testing::AllOf(::testing::Pointwise(::testing::Ge(), scores), ::testing::Ne(scores)));
}

TEST_F(GpuKernels, ScoresOnBothSidesOfThePackedRange) {
  const EncodedSequences query = copies_of(Residues(200, 0), 1);
  EncodedSequences targets;
  for (std::size_t length = 137; length < 155; ++length) targets.add(Residues(length, length % 3 == 0 ? 1 : 0));
  const auto check = [&](Model model, Mode mode, unsigned longest_packed) {
    model.mode = static_cast<std::int32_t>(mode);
    EXPECT_TRUE(gpu::suits_packed(Rules(model), 200, longest_packed, 1));
    EXPECT_FALSE(gpu::suits_packed(Rules(model), 200, longest_packed + 1, 1));
    expect_all_as_reference(model, query, targets);
  };
  check(match_mismatch_model(210, -28, 1, 1), Mode::local, 151);  // 210 x 151 + 33 = 31,743
  for (const Mode mode : {Mode::global, Mode::semiglobal, Mode::infix})
    check(match_mismatch_model(105, -105, 1, 1), mode, 151);
  check(match_mismatch_model(1, -90, 45, 45), Mode::global, 150);  // 45 x 352 = 15,840
}

TEST_F(GpuKernels, TracebackInPartsWhereMemoryIsShort) {
  for_models([&](Model model, RandomResidues& random) {
    model.scratch_goal_bytes = 0;
    EncodedSequences queries;
    EncodedSequences targets;
    const Residues query = random.unrelated(1050 + random.below(200));
    queries.add(query);
    targets.add(random.relative(query, 1050 + random.below(200)));
    queries.add(random.repeat(40));
    targets.add(random.repeat(60));
    expect_pairs_as_reference(model, queries, targets);
  });
}

TEST_F(GpuKernels, TracebackThroughPartsOfPartsIsThatOfTheCpu) {
  RandomResidues random(3, 4);
  const Residues query = random.unrelated(testing::is_emulated(*device) ? 6000 : 60'000);
  const EncodedSequences queries = copies_of(query, 1);
  const EncodedSequences targets = copies_of(random.relative(query, query.size() + 500), 1);
  Model model = match_mismatch_model(2, -3, 5, 2);
  model.scratch_goal_bytes = 0;
  EXPECT_EQ(run(trace_pairs, model, queries, targets), run_on_cpu(trace_pairs, model, queries, targets));
}

TEST_F(GpuKernels, ShortQueriesAreTracedInWindowsOfLongTargets) {
  for_models([&](const Model& model, RandomResidues& random) {
    const Residues query = random.unrelated(24);
    EncodedSequences targets;
    for (const std::ptrdiff_t gap : {0, 1, 7, 20}) {
      // Plant the two halves of the query in the target, with a growing gap between them.
      Residues target = gap == 1 ? random.repeat(1300) : random.unrelated(1300);
      const auto start = target.begin() + static_cast<std::ptrdiff_t>(gap == 0 ? 1276 : random.below(1200));
      std::copy(query.begin(), query.begin() + 12, start);
      std::copy(query.begin() + 12, query.end(), start + 12 + gap);
      targets.add(target);
    }
    targets.add(Residues(1300, code_count - 1));
    expect_pairs_as_reference(model, copies_of(query, targets.size()), targets);
  });
}

TEST_F(GpuKernels, TheMatrixIsThatOfTheCpu) {
  for_models([&](const Model& model, RandomResidues& random) {
    for (const auto& [rows, columns] : {std::pair(0, 0), {0, 40}, {300, 0}, {270, 70}}) {
      const EncodedSequences query = copies_of(random.unrelated(rows), 1);
      const EncodedSequences target = copies_of(random.relative(query.codes, columns), 1);
      ASSERT_EQ(run(score_matrix, model, query, target), run_on_cpu(score_matrix, model, query, target));
    }
  });
}

TEST_F(GpuKernels, TasksOfAnyShapeFitTheScratchThatTheyPlan) {
  for (std::uint32_t seed = 0; seed < 16 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomResidues random(seed, 4);
    Model model =
        scoring_cases()[random.below(scoring_cases().size() - 1)].model;  // the last allows only short sequences
    model.mode = static_cast<std::int32_t>(random.below(every_mode.size()));
    model.scratch_goal_bytes = random.below(std::size_t{1} << random.below(20));
    EncodedSequences queries;
    EncodedSequences targets;
    for (std::size_t count = 1 + random.below(12); count > 0; --count) {
      const Residues query = random.unrelated(random.below(std::size_t{1} << random.below(11)));
      queries.add(query);
      targets.add(random.relative(query, random.below(std::size_t{1} << random.below(13))));
    }
    const EncodedSequences few{queries.codes, {queries.ranges.front(), queries.ranges.back()}};
    EXPECT_EQ(unpack(run(trace_pairs, model, queries, targets), queries.size()),
              unpack(run_on_cpu(trace_pairs, model, queries, targets), queries.size()));
    if (random.below(3) == 0) {
      pad_to_many_pairs(queries);
      pad_to_many_pairs(targets);
    }
    EXPECT_EQ(run(score_pairs, model, queries, targets), run_on_cpu(score_pairs, model, queries, targets));
    EXPECT_EQ(run(score_all, model, few, targets), run_on_cpu(score_all, model, few, targets));
  }
}

TEST_F(GpuKernels, AFewLongQueriesPlanNoRowsBetweenPasses) {
  open_device("cuda:0", {.threads = 1, .memory_bytes = 256 << 10});
  RandomResidues random(1, 4);
  const EncodedSequences query = copies_of(random.unrelated(257), 1);
  EncodedSequences targets = copies_of(random.unrelated(2100), 1);
  for (const std::size_t count : {1, 8}) {  // as pairs, and as a search
    targets.ranges.resize(count);
    expect_all_as_reference(match_mismatch_model(2, -1, 1, 1), query, targets);
  }
}

TEST_F(GpuKernels, NoPairsGiveNoResults) {
  const Model model = match_mismatch_model(2, -1, 1, 1);
  EXPECT_THAT(run(score_pairs, model, {}, {}), ::testing::IsEmpty());
  EXPECT_THAT(run(trace_pairs, model, {}, {}), ::testing::IsEmpty());
  EXPECT_THAT(run(score_all, model, {}, copies_of({0}, 20)), ::testing::IsEmpty());
  EXPECT_THAT(run(score_all, model, copies_of({0}, 20), {}), ::testing::IsEmpty());
}

/// A test kernel that aligns the first code with all of `codes`, and traces back with the stop flag set to `stop`. Its
/// result is the column that the traceback reached.
void trace_with_flag(cuda::Context& context, unsigned stop, Codes codes, Result<unsigned> result) {
  Model model = match_mismatch_model(2, -1, 1, 1);
  model.mode = static_cast<std::int32_t>(Mode::global);
  const Rules rules(model);
  const gpu::TaskContext task(context, rules);
  Arena arena = task.arena();
  gpu::SweepRegion region = gpu::region_of(rules, {codes.data(), codes.data(), 1, static_cast<unsigned>(codes.size())});
  region.spacing = gpu::leaf_spacing;
  region.runs = arena.take<std::uint32_t>(max_runs(1, codes.size()));
  auto* path = arena.take<gpu::PathState>(1);
  const gpu::SweepRegion* uploaded = gpu::sweep_regions(task, {&region, 1}, {.paths = path}, arena);

  gpu::KernelParams params = task.params();
  params.stop_flag = task.upload<unsigned>({&stop, 1}, arena).data();
  gpu::launch_traceback(context, params, uploaded, {path, 1});
  const unsigned column = context.read(path).here.column;
  context.write<unsigned>({&column, 1}, result.elements().data());
}

TEST_F(GpuKernels, ALongTracebackStopsWhenCancelled) {
  constexpr Kernel<unsigned, In<Code>, Result<unsigned>> trace{"test.walk"};
  DeviceOptions options{.threads = 1};
  options.kernels.add(trace, {.plan = [](unsigned /*stop*/,
                                         Extent /*codes*/) { return Plan{.scratch_bytes = 1 << 16, .result_size = 1}; },
                              .cuda = trace_with_flag});
  open_device("cuda:0", options);
  Residues codes(std::size_t{40} * gpu::leaf_columns, 1);
  codes[0] = 0;
  EXPECT_EQ(device->run(trace(0U, Residues(codes))).at(0), 0);
  EXPECT_GT(device->run(trace(1U, Residues(codes))).at(0), 0);
}

TEST_F(GpuKernels, RefuseCodesOutsideTheTablesAndGoOn) {
  for (const std::size_t length : {20, 300}) {
    const EncodedSequences valid = copies_of(Residues(length, 0), 1);
    EncodedSequences bad = valid;
    bad.codes[length - 2] = length == 20 ? code_count : 255;
    const auto names_it = ::testing::HasSubstr(fmt::format("{} is no residue's code", bad.codes[length - 2]));
    for (const auto& [queries, targets] : {std::pair(valid, bad), {bad, valid}}) {
      EXPECT_THAT(refusal(score_pairs, queries, targets), names_it);
      EXPECT_THAT(refusal(trace_pairs, queries, targets), names_it);
      EXPECT_THAT(refusal(score_matrix, queries, targets), names_it);
      EXPECT_THAT(refusal(score_all, queries, copies_of(targets.codes, 9)), names_it);
    }
    EXPECT_EQ(refusal(trace_pairs, valid, valid), "");
  }
}

TEST_F(GpuKernels, RefuseRangesOutsideTheirCodes) {
  const EncodedSequences valid = copies_of({0, 1, 2}, 1);
  const EncodedSequences bad{valid.codes, {{2, 2}}};
  EXPECT_THAT(refusal(score_all, valid, bad), ::testing::HasSubstr("do not lie within the 3 given"));
  EXPECT_THAT(refusal(trace_pairs, bad, valid), ::testing::HasSubstr("do not lie within the 3 given"));
}

}  // namespace
}  // namespace yoke::align::kernels
