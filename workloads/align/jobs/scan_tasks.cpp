#include "jobs/scan_tasks.hpp"

#include <algorithm>
#include <utility>

#include "kernels/lanes/lanes.hpp"

namespace yoke::align {
namespace {

/// The size of a task for one CPU core, which is a few milliseconds of work.
constexpr double core_task_cells = 1 << 27;
/// The size of a piece of the database for a CPU. It stays in a core's cache while the queries pass over it.
constexpr double cached_piece_bytes = 64 << 10;
/// The size of a piece for a GPU. It gives each multiprocessor of a large GPU several blocks.
constexpr double gpu_piece_bytes = 8 << 20;
/// From this length on, the wavefront kernel aligns nucleotides as fast as the lanes kernel with all lanes full.
constexpr std::size_t long_nucleotide_length = 2048;

}  // namespace

ScanTasks::ScanTasks(const JobContext& job, Pairing pairing)
    : setup_(job.setup),
      targets_(*job.database),
      frames_(job.frames),
      pairing_(pairing),
      task_cells_(core_task_cells * static_cast<double>(setup_.task_scale)) {}

std::size_t ScanTasks::residues_in(Piece piece) const {
  if (piece.size() == targets_.size() && !setup_.encoding.translates(Side::target)) return targets_.residues();
  std::size_t residues = 0;
  for (const std::size_t target : piece) residues += length_of(target);
  return residues;
}

bool ScanTasks::lanes_are_faster(std::size_t query_length, std::size_t target_length) const {
  const auto [shorter, longer] = std::minmax(query_length, target_length);
  const bool protein = setup_.options.scoring.substitution.alphabet() == Alphabet::protein;
  return shorter < kernels::short_query_length ||
         (longer <= kernels::max_lane_query_length && (protein || shorter < long_nucleotide_length));
}

Piece ScanTasks::next_piece(Piece& rest, std::size_t query_length) const {
  const auto belongs_in_lane = [&](std::size_t length) {
    return length <= kernels::max_lane_query_length && lanes_are_faster(query_length, length);
  };
  const double piece_bytes = setup_.task_scale > 1 ? gpu_piece_bytes : cached_piece_bytes;
  auto enough_bytes = static_cast<std::size_t>(std::min(piece_bytes, 4 * task_cells_ / cells(query_length + 1, 1)));
  // A lane that finishes starts on another target. So no lane idles if each has as much work as the longest target.
  const std::size_t longest = length_of(rest[0]);
  if (belongs_in_lane(longest)) enough_bytes = std::max(enough_bytes, longest * setup_.lanes * 9 / 10);

  const std::size_t max_bytes = 4 * setup_.batch_bytes() / frames_.target.size();
  std::size_t bytes = 0;
  std::size_t count = 0;
  while (count < rest.size() && bytes <= max_bytes) {
    constexpr std::size_t lookahead = 32;
    if (count + lookahead < rest.size()) targets_.prefetch(rest[count + lookahead]);
    const std::size_t length = length_of(rest[count++]);
    bytes += length + 4 * sizeof(kernels::SequenceRange);
    if (bytes >= enough_bytes && (count % setup_.lanes == 0 || !belongs_in_lane(length))) break;
  }
  return std::exchange(rest, rest.subspan(count)).first(count);
}

/// Returns the arguments with each frame of each target of the piece, for queries of up to `query_letters`.
TargetArguments ScanTasks::arguments_of(Piece piece, std::size_t query_letters) const {
  TargetArguments arguments(setup_.encoding, &targets_);
  if (targets_.resident() && !setup_.options.circular && frames_.target.size() == 1) {
    arguments.add_resident(piece);
    return arguments;
  }
  for (const std::size_t index : piece) {
    const std::shared_ptr<const Sequence> target = targets_.resident() ? nullptr : targets_.at(index);
    const Range whole = setup_.whole_region(query_letters, targets_.length(index)).target;
    for (const Frame frame : frames_.target) arguments.add(arguments.locate(index, target.get(), whole, frame));
  }
  return arguments;
}

void ScanTasks::submit(TaskWindow& window, const kernels::AlignKernel<std::int32_t>& kernel,
                       const std::shared_ptr<QueryBlock>& block, IndexRange queries, Piece piece,
                       const Take& take) const {
  const std::size_t longest_query =
      setup_.options.circular ? block->longest_query(block->all()).sequence->letters.size() : 0;
  const Columns columns{arguments_of(piece, longest_query), piece.size() * frames_.target.size(), residues_in(piece),
                        length_of(piece[0]), piece[0]};
  submit(window, kernel, block, queries, columns,
         [this, block, piece, take](std::size_t query, std::span<const std::int32_t> scores) {
           const bool has_frames = frames_.count() > 1;
           std::vector<Candidate> candidates(piece.size(), {0, 0, frames_.query[0], frames_.target[0]});
           for (std::size_t i = 0; i < piece.size(); ++i) {
             if (has_frames) {
               candidates[i] = in_best_frames(piece[i], scores.subspan(i * frames_.target.size()),
                                              piece.size() * frames_.target.size());
             } else {
               candidates[i].target = piece[i];
               candidates[i].score = scores[i];
             }
           }
           std::erase_if(candidates,
                         [pairing = pairing_, index = block->queries[query]->index](const Candidate& candidate) {
                           return !are_paired(pairing, index, candidate.target);
                         });
           take(query, candidates);
         });
}

void ScanTasks::submit(TaskWindow& window, const kernels::AlignKernel<std::int32_t>& kernel,
                       const std::shared_ptr<QueryBlock>& block, IndexRange queries, const Columns& columns,
                       const TakeScores& take) const {
  // With only a few targets, the kernel spreads the queries across the lanes instead.
  const bool queries_fill_lanes = columns.count < setup_.lanes &&
                                  (queries.end - queries.begin) * frames_.query.size() >= kernels::min_worthwhile_lanes;

  for (IndexRange range{queries.begin, queries.begin}; range.end < queries.end; range.begin = range.end) {
    std::vector<kernels::Code> codes;
    std::vector<kernels::SequenceRange> rows;
    std::vector<kernels::Threshold> thresholds;
    std::size_t residues = 0;
    std::size_t bytes = 0;
    while (range.end < queries.end) {
      const ScanQuery& query = *block->queries[range.end++];
      const kernels::Threshold threshold{query.found.cut(), static_cast<std::uint32_t>(rows.size()), columns.margin};
      for (const Frame frame : frames_.query) {
        rows.push_back(setup_.encoding.append(query.sequence->letters, Side::query, frame, codes));
        thresholds.push_back(threshold);
      }
      residues += query.residues;
      bytes = codes.size() + rows.size() * (6 * sizeof(kernels::SequenceRange) + columns.count * sizeof(std::int32_t));
      const bool may_stop =
          !queries_fill_lanes || rows.size() % setup_.lanes == 0 || !lanes_are_faster(query.residues, columns.longest);
      if ((may_stop && cells(residues, columns.residues) >= task_cells_) || bytes >= setup_.batch_bytes()) break;
    }
    TaskWindow::Sequences sequences(setup_.encoding, std::move(codes), std::move(rows), columns.arguments);
    sequences.thresholds = std::move(thresholds);
    const auto describe = [this, block, range, target = columns.first_target] {
      return describe_pair(*block->longest_query(range).sequence, *targets_.at(target));
    };
    window.submit(kernel, std::move(sequences), {cells(residues, columns.residues), bytes + columns.arguments.bytes()},
                  describe,
                  [range, take, count = frames_.query.size() * columns.count](std::span<const std::int32_t> scores) {
                    for (std::size_t query = range.begin; query < range.end; ++query)
                      take(query, scores.subspan((query - range.begin) * count, count));
                  });
  }
}

Candidate ScanTasks::in_best_frames(std::size_t target, std::span<const std::int32_t> scores,
                                    std::size_t columns) const {
  Candidate best{target, scores[0]};
  for (std::size_t row = 0; row < frames_.query.size(); ++row) {
    for (std::size_t column = 0; column < frames_.target.size(); ++column) {
      const std::int32_t score = scores[row * columns + column];
      if (score > best.score) best = {target, score, frames_.query[row], frames_.target[column]};
    }
  }
  return best;
}

}  // namespace yoke::align
