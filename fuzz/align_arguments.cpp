// Fuzzes the arguments of the alignment kernels. For any arguments, a kernel must either refuse the task or return the
// same result as the reference.

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <random>
#include <stdexcept>

#include "kernels/declarations.hpp"
#include "kernels/lanes/lanes.hpp"
#include "kernels/reference/reference.hpp"
#include "yoke/align/align.hpp"
#include "yoke/device.hpp"

namespace yoke::align::kernels {
namespace {

// These limits keep the time for one input to milliseconds.
constexpr std::size_t max_computed_cells = 4'000'000;
constexpr std::size_t max_compared_cells = 100'000;

/// Returns the work of a pair in cells. It adds a margin, because even a row without cells takes time.
std::size_t cells_of(std::size_t rows, std::size_t columns) { return (rows + 16) * (columns + 16); }

/// The codes and ranges of a task's queries or targets. The ranges may be invalid.
struct Sequences {
  std::size_t size() const { return ranges.size(); }
  Codes operator[](std::size_t index) const {
    return Codes(codes).subspan(ranges.at(index).offset, ranges.at(index).length);
  }
  /// Returns a sequence's length for estimating work. An impossible length gives 0, because its task is refused.
  std::size_t length(std::size_t index) const {
    return index < size() && ranges[index].length <= codes.size() ? ranges[index].length : 0;
  }

  std::vector<Code> codes;
  std::vector<SequenceRange> ranges;
};

/// Turns the fuzzer's bytes into kernel arguments that are unusual but mostly valid.
class ArgumentGenerator : public FuzzedDataProvider {
 public:
  using FuzzedDataProvider::FuzzedDataProvider;

  /// Returns a number from 0 to `highest`. Every order of magnitude is equally likely, and so is `highest` itself.
  std::int32_t up_to(std::uint32_t highest) {
    const auto bits = ConsumeIntegralInRange<std::uint32_t>(0, std::bit_width(highest) + 1);
    return static_cast<std::int32_t>(std::min(highest, ConsumeIntegralInRange(1U << bits >> 1, (1U << bits) - 1)));
  }

  /// Like `up_to`, but measured from either end of the range.
  std::int32_t near_ends(std::int32_t highest) { return ConsumeBool() ? highest - up_to(highest) : up_to(highest); }

  bool rarely() { return ConsumeIntegral<std::uint8_t>() % 16 == 1; }

  /// Usually returns `valid`. Occasionally it returns a value near a limit, or an arbitrary one.
  template <class T>
  T maybe_corrupt(T valid, std::uint64_t limit) {
    switch (ConsumeIntegral<std::uint8_t>()) {
      case 'a': return ConsumeIntegral<T>();
      case 'b': return static_cast<T>(limit + up_to(2));
      case 'c': return static_cast<T>(-limit - up_to(2));
      case 'd': return static_cast<T>(-1 - up_to(2));
      default: return valid;
    }
  }

  Model model() {
    const auto scale = PickValueInArray({3, 15, 128, 1000, max_scoring_value});  // for each width of lane
    const auto cost = [&] { return maybe_corrupt(near_ends(scale), max_scoring_value); };
    const auto score = [&] {
      return maybe_corrupt(ConsumeBool() ? near_ends(scale) : -near_ends(scale), max_scoring_value);
    };
    Model model{.scratch_goal_bytes = static_cast<std::uint32_t>(up_to(1 << 24)),
                .mode = maybe_corrupt(ConsumeIntegralInRange(0, 3), 3),
                .gap_open = cost(),
                .gap_extend = cost()};
    if (model.gap_extend > model.gap_open && !rarely()) std::swap(model.gap_open, model.gap_extend);
    const std::int32_t match = score();
    const std::int32_t mismatch = score();
    for (std::size_t code = 0; code < code_count; ++code) {
      model.scores[code].fill(mismatch);
      model.scores[code][code] = match;
    }
    for (int changes = ConsumeBool() ? up_to(8) : 0; changes > 0; --changes) {
      auto& row = model.scores[up_to(code_count - 1)];
      row[up_to(code_count - 1)] = score();
    }
    return model;
  }

  Sequences sequences(std::size_t count) {
    Sequences made{codes(), std::vector<SequenceRange>(rarely() ? up_to(3) : count)};
    const std::size_t size = made.codes.size();
    // Only similar pairs fill the SIMD lanes, so the ranges come in runs of similar ones.
    for (auto next = made.ranges.begin(); next != made.ranges.end();) {
      const std::size_t run = remaining_bytes() == 0 ? SIZE_MAX : 1 + up_to(2 * made.size());
      std::size_t length = near_ends(static_cast<std::int32_t>(size));
      std::size_t offset = up_to(size);
      const std::size_t shift = ConsumeBool() ? up_to(size) : 0;
      const std::size_t growth = ConsumeBool() ? up_to(size) : 0;
      for (std::size_t i = 0; i < run && next != made.ranges.end(); ++i, offset += shift) {
        *next++ = {offset % (size - length + 1), length};
        length = (length + growth) % (size + 1);
      }
      next[-1] = {maybe_corrupt(next[-1].offset, size - next[-1].length),
                  maybe_corrupt(next[-1].length, size - next[-1].offset)};
    }
    return made;
  }

 private:
  /// Returns a repeated motif with a few changes. There are few motifs, so that query and target are often related.
  std::vector<Code> codes() {
    std::vector<Code> codes(near_ends(PickValueInArray<std::int32_t>({30, 300, 5000, max_lane_query_length + 10})));
    const std::size_t period = 1 + up_to(codes.size());
    const auto letters = PickValueInArray<std::size_t>({1, 2, 4, code_count});
    std::minstd_rand engine(1 + up_to(2));
    for (std::size_t i = 0; i < codes.size(); ++i) codes[i] = i < period ? engine() % letters : codes[i - period];
    for (int changes = codes.empty() ? 0 : up_to(3); changes > 0; --changes) {
      const Code code = rarely() ? near_ends(UINT8_MAX) : near_ends(code_count - 1);
      codes[codes.size() - 1 - up_to(codes.size() - 1)] = code;
    }
    return codes;
  }
};

const Device& small_device() {
  static const Device device = [] {
    DeviceOptions options{.threads = 3, .memory_bytes = 8 << 20};
    register_kernels(options.kernels);
    return open("cpu", options);
  }();
  return device;
}

/// The generated arguments of one task, with the means to run it and check its result.
class FuzzedTask {
 public:
  FuzzedTask(ArgumentGenerator& generator, std::uint32_t max_sequences, bool all_with_all = false)
      : all_with_all_(all_with_all),
        threads_(generator.ConsumeIntegralInRange(0U, 3U)),
        models_(1, generator.model()),
        queries_(generator.sequences(generator.up_to(max_sequences))),
        targets_(generator.sequences(all_with_all ? generator.up_to(max_sequences) : queries_.size())) {
    if (generator.rarely()) models_.resize(generator.up_to(2));
    for (std::size_t pair = 0; pair < pairs(); ++pair) {
      cells_ += cells_of(queries_.length(query_of(pair)), targets_.length(target_of(pair)));
    }
  }

  std::size_t pairs() const { return all_with_all_ ? queries_.size() * targets_.size() : queries_.size(); }
  Codes query(std::size_t pair) const { return queries_[query_of(pair)]; }
  Codes target(std::size_t pair) const { return targets_[target_of(pair)]; }

  /// Returns the kernel's result, or nothing if the task is refused or would take too long.
  template <class Element>
  std::optional<std::vector<Element>> run(const AlignKernel<Element>& kernel) const {
    if (cells_ > max_computed_cells) return std::nullopt;
    try {
      // Each copy is an allocation of the exact size, so the sanitizer sees any overrun.
      return small_device().run(kernel(std::vector(models_), std::vector(queries_.codes), std::vector(queries_.ranges),
                                       std::vector(targets_.codes), std::vector(targets_.ranges),
                                       std::vector<Threshold>())
                                    .threads(threads_));
    } catch (const Error& error) {
      if (error.code() == ErrorCode::invalid_argument || error.code() == ErrorCode::out_of_memory) return std::nullopt;
      throw;  // any other error is a bug, such as a plan that reserves too little scratch memory
    }
  }

  /// Throws unless `agrees(pair, expected)` holds for the reference's alignment. A large task is only sampled.
  template <class Agrees>
  void compare(const Agrees& agrees) const {
    const Rules rules(models_.at(0));
    for (std::size_t pair = 0; pair < pairs(); pair += 1 + cells_ / max_compared_cells) {
      if (cells_of(query(pair).size(), target(pair).size()) > max_compared_cells) continue;
      if (!agrees(pair, align_reference(rules, query(pair), target(pair)))) {
        throw std::logic_error("the reference has another answer for pair " + std::to_string(pair));
      }
    }
  }

 private:
  std::size_t query_of(std::size_t pair) const { return all_with_all_ ? pair / targets_.size() : pair; }
  std::size_t target_of(std::size_t pair) const { return all_with_all_ ? pair % targets_.size() : pair; }

  bool all_with_all_;
  unsigned threads_;
  std::vector<Model> models_;
  Sequences queries_;
  Sequences targets_;
  std::size_t cells_ = 0;
};

void try_scores(const AlignKernel<std::int32_t>& kernel, const FuzzedTask& task) {
  const auto scores = task.run(kernel);
  if (!scores) return;
  task.compare([&](std::size_t pair, const Alignment& expected) { return scores->at(pair) == expected.score; });
}

void try_traces(const FuzzedTask& task) {
  const auto words = task.run(trace_pairs);
  if (!words) return;
  const std::vector<Alignment> alignments = unpack(*words, task.pairs());
  task.compare([&](std::size_t pair, const Alignment& expected) { return alignments[pair] == expected; });
}

void try_matrix(const FuzzedTask& task) {
  const auto cells = task.run(score_matrix);
  if (!cells) return;
  task.compare([&](std::size_t pair, const Alignment& expected) {
    return cells->at(expected.query_end * (task.target(pair).size() + 1) + expected.target_end) == expected.score;
  });
}

}  // namespace
}  // namespace yoke::align::kernels

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace yoke::align::kernels;
  ArgumentGenerator generator(bytes, size);
  switch (generator.ConsumeIntegralInRange(0, 5)) {
    case 0: try_matrix({generator, 2}); break;
    case 1: try_scores(score_pairs, {generator, 200}); break;
    case 2: try_scores(score_all, {generator, 200, true}); break;
    default: try_traces({generator, 200});  // the traceback has the most code, so it gets half of the inputs
  }
  return 0;
}
