#include "jobs/setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/lanes/lanes.hpp"

namespace yoke::align {
namespace {

constexpr std::size_t gpu_task_scale = 32;
constexpr std::size_t gpu_lanes = 1024;

std::size_t scratch_goal_for(const DeviceInfo& device) {
  // A GPU gets a higher cap, because each of its tasks has thousands of pairs in progress. It gets a smaller fraction
  // of the memory, because many of its tasks run at once.
  return device.kind == DeviceKind::cuda ? std::min<std::size_t>(device.memory_bytes / 16, 1 << 30)
                                         : std::min<std::size_t>(device.memory_bytes / 4, 512 << 20);
}

bool has_strands(const Options& options) {
  return options.scoring.substitution.alphabet() == Alphabet::nucleotide || options.translate != Translate::none;
}

bool frees_target_ends(Mode mode) { return mode == Mode::local || mode == Mode::infix; }

/// Returns the options with their default cut-off. Throws `InvalidArgument` if they contradict each other.
Options completed(Options options) {
  const auto refuse_if = [](bool wrong, const std::string& cause) {
    if (wrong) throw InvalidArgument(cause);
  };
  check_scoring(options.scoring);
  refuse_if(options.both_strands.value_or(false) && !has_strands(options),
            fmt::format("a protein has no other strand, and {} scores proteins; use the forward strand",
                        options.scoring.substitution.name()));
  refuse_if(options.hits == 0, "a job must report at least one hit for each pair");
  refuse_if(options.hits > 1 && !frees_target_ends(options.mode), "several hits for a pair need local or infix mode");
  refuse_if(options.circular && !frees_target_ends(options.mode), "circular targets need local or infix mode");
  refuse_if(options.circular && options.scoring.counts_end_gaps, "a circular target has no end gaps to count");
  refuse_if(options.translate != Translate::none && options.scoring.counts_end_gaps,
            "end gaps of translated sequences cannot be counted");
  refuse_if(options.mapping && options.translate != Translate::none,
            "SAM, BAM and PAF cannot hold a translated alignment; choose tsv, blast6 or pretty");

  Cutoffs& cutoffs = options.cutoffs;
  refuse_if(!(cutoffs.e_value.value_or(0) >= 0), "the cut-off for E-values must be 0 or more");
  refuse_if(std::isnan(cutoffs.min_score.value_or(0)), "the cut-off for scores must be a number");
  for (const std::optional<double> percent : {cutoffs.min_identity, cutoffs.min_coverage}) {
    refuse_if(!(percent.value_or(0) >= 0 && percent.value_or(0) <= 100),
              "identity and coverage are percentages, from 0 to 100");
  }
  if (!cutoffs.e_value && (options.mapping || (options.hits == all_hits && !cutoffs.any()))) {
    cutoffs.e_value = significant_e_value;
  }
  return options;
}

}  // namespace

bool uses_both_strands(const Options& options, bool in_pairs) {
  const bool is_search_of_bases = has_strands(options) && frees_target_ends(options.mode) && !in_pairs;
  return options.both_strands.value_or(is_search_of_bases || options.translate != Translate::none);
}

Setup::Setup(Pool chosen_devices, Options chosen_options)
    : devices(std::move(chosen_devices)),
      options(completed(std::move(chosen_options))),
      encoding(options.scoring, options.translate, options.genetic_code),
      statistics(published_statistics(options.scoring)) {
  std::size_t scratch_goal_bytes = 0;
  for (const Device& device : devices.devices()) {
    const DeviceInfo info = device.info();
    threads += info.threads;
    memory_bytes = std::max(memory_bytes, info.memory_bytes);
    scratch_goal_bytes = std::max(scratch_goal_bytes, scratch_goal_for(info));
    if (info.kind == DeviceKind::cuda) task_scale = gpu_task_scale;
    has_cpu = has_cpu || info.kind == DeviceKind::cpu;
  }
  lanes = has_cpu ? kernels::max_lanes : gpu_lanes;
  for (const Ambiguity ambiguity : all_ambiguities) {
    kernels::Model model = encoding.model(ambiguity);
    for (const auto& row : model.scores) highest_score = std::max(highest_score, std::ranges::max(row));
    model.mode = static_cast<std::int32_t>(options.mode);
    model.scratch_goal_bytes = static_cast<std::uint32_t>(scratch_goal_bytes);
    models.emplace_back(std::vector{model});
  }

  const Cutoffs& cutoffs = options.cutoffs;
  if (cutoffs.min_identity.value_or(0) > 0 && cutoffs.min_identity.value_or(0) < 1)
    note("the cut-off for identity is in percent, and below 1");
  if (cutoffs.min_coverage.value_or(0) > 0 && cutoffs.min_coverage.value_or(0) < 1)
    note("the cut-off for coverage is in percent, and below 1");
  if (options.hits == all_hits && options.mode == Mode::local && !cutoffs.e_value && !cutoffs.min_score &&
      !(cutoffs.min_identity && cutoffs.min_coverage)) {
    note("this cut-off alone lets many chance alignments through; add one for the E-value or the score");
  }
}

Frames Setup::frames(bool in_pairs) const {
  const bool both = uses_both_strands(options, in_pairs);
  const std::span<const Frame> translated = std::span(six_frames).first(both ? 6 : 3);
  const std::span<const Frame> strands =
      std::span(two_strands).first(both && options.translate == Translate::none ? 2 : 1);
  return {encoding.translates(Side::query) ? translated : strands,
          encoding.translates(Side::target) ? translated : only(1)};
}

void Setup::describe_frames(Alignment& alignment, Frame query_frame, Frame target_frame) const {
  alignment.strand = (query_frame < 0) == (target_frame < 0) ? Strand::forward : Strand::reverse;
  alignment.query_frame = encoding.translates(Side::query) ? query_frame : Frame{0};
  alignment.target_frame = encoding.translates(Side::target) ? target_frame : Frame{0};
  alignment.score_scale = static_cast<std::int16_t>(options.scoring.substitution.scale());
  if (options.translate != Translate::none) alignment.genetic_code = static_cast<std::uint8_t>(options.genetic_code);
}

double Setup::cells(std::size_t query_letters, std::size_t target_letters) const {
  return static_cast<double>(encoding.residues(query_letters, Side::query)) *
         static_cast<double>(encoding.residues(target_letters, Side::target));
}

std::size_t Setup::max_span(Side side, std::size_t other_letters) const {
  const Scoring& scoring = options.scoring;
  if (scoring.gap_extend == 0) return max_sequence_length;
  // The gaps cannot cost more than all matches earn, together with what it costs to leave all residues unaligned.
  const std::size_t residues = encoding.residues(other_letters, side == Side::query ? Side::target : Side::query);
  const std::size_t gap_budget =
      residues * static_cast<std::size_t>(highest_score + scoring.gap_extend) + scoring.gap_open;
  const std::size_t span = residues + gap_budget / scoring.gap_extend + 1;
  return std::min(max_sequence_length, encoding.translates(side) ? 3 * span : span);
}

Region Setup::whole_region(std::size_t query_letters, std::size_t target_letters) const {
  std::size_t overlap = 0;
  if (options.circular && target_letters > 0) {
    // The reverse frames count from the end, so for a translated target that end must not depend on the query.
    overlap = target_letters - 1;
    if (!encoding.translates(Side::target)) overlap = std::min(overlap, max_span(Side::target, query_letters));
  }
  return {{0, static_cast<std::uint32_t>(query_letters)}, {0, static_cast<std::uint32_t>(target_letters + overlap)}};
}

void Setup::note(const std::string& text) const {
  if (options.on_note) options.on_note(text);
}

std::size_t Setup::batch_bytes() const {
  return std::min<std::size_t>(memory_bytes / 32, task_scale > 1 ? 8 << 20 : 1 << 20);
}

}  // namespace yoke::align
