#include "jobs/scan.hpp"

#include <algorithm>
#include <tuple>

#include "jobs/pair_stream.hpp"
#include "jobs/task_window.hpp"
#include "kernels/lanes/lanes.hpp"
#include "yoke/team.hpp"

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

/// The score of one target against a query, in their best frames.
struct Candidate {
  std::size_t target = 0;
  std::int32_t score = 0;
  Frame query_frame = 1;
  Frame target_frame = 1;

  /// Orders higher scores first, and equal scores by the index of the target.
  bool operator<(const Candidate& other) const { return std::tie(other.score, target) < std::tie(score, other.target); }
};

/// Queries that share one pass over the database, and the candidates found for each.
struct QueryBlock {
  const Sequence& longest_query(IndexRange range) const {
    return **std::ranges::max_element(std::span(queries).subspan(range.begin, range.end - range.begin), {},
                                      [](const auto& query) { return query->letters.size(); });
  }
  bool full(std::size_t kept_per_query) const {
    constexpr std::size_t max_residues = 1 << 20;
    constexpr std::size_t max_queries = 1 << 13;
    constexpr std::size_t max_candidates = 1 << 21;
    return residues >= max_residues || queries.size() >= max_queries ||
           queries.size() * kept_per_query >= max_candidates;
  }

  std::size_t first_index = 0;
  std::vector<std::shared_ptr<const Sequence>> queries;
  /// For each query: in a search, a heap of the best candidates with the worst on top. Otherwise, one for each target.
  std::vector<std::vector<Candidate>> found;
  /// For each query in a search with `Options::ties`: further candidates with the score of the worst that is kept.
  std::vector<std::vector<Candidate>> tied;
  std::size_t residues = 0;  ///< Of one frame of each query.
  /// The targets in their scan order, if the block meets only some of them.
  std::vector<std::size_t> later_targets;
};

/// One run of `scan`. It reads the queries in blocks and cuts the database into pieces. Each task scores some queries
/// of a block against one piece.
class Scan {
 public:
  Scan(const JobContext& job, SequenceSource& queries, Pairing pairing, std::optional<std::size_t> top,
       HitPipeline& hits)
      : setup_(job.setup),
        targets_(*job.database),
        frames_(job.frames),
        source_(queries),
        pairing_(pairing),
        top_(top),
        kept_(std::min(top.value_or(targets_.size()), targets_.size())),
        task_cells_(core_task_cells * static_cast<double>(setup_.task_scale)),
        hits_(hits),
        progress_(job.progress),
        window_(setup_, progress_) {}

  void run() {
    while (const std::shared_ptr<QueryBlock> block = read_block()) {
      for (std::span<const std::size_t> rest = targets_of(*block); !rest.empty();) {
        const std::span<const std::size_t> piece = next_piece(rest, block->residues / block->queries.size());
        submit_piece(block, piece);
        rest = rest.subspan(piece.size());
      }
      window_.then({.host_bytes = block->residues + block->queries.size() * kept_ * sizeof(Candidate)},
                   [this, block] { deliver(*block); });
    }
    window_.drain();
  }

 private:
  /// Returns the cells in all frames, given the residues in one.
  double cells(std::size_t query_residues, std::size_t target_residues) const {
    return static_cast<double>(query_residues * frames_.count()) * static_cast<double>(target_residues);
  }
  std::size_t query_residues(const Sequence& query) const {
    return setup_.encoding.residues(query.letters.size(), Side::query);
  }
  std::size_t target_residues(std::size_t letters) const { return setup_.encoding.residues(letters, Side::target); }
  std::size_t length_of(std::size_t target) const { return target_residues(targets_.length(target)); }

  /// Returns the targets that any query of the block meets, and counts their cells as planned.
  std::span<const std::size_t> targets_of(QueryBlock& block) {
    if (pairing_ != Pairing::later_records) {
      progress_.plan(cells(block.residues, target_residues(targets_.residues())));
      return targets_.scan_order();
    }
    for (const std::size_t target : targets_.scan_order()) {
      if (target <= block.first_index) continue;
      block.later_targets.push_back(target);
      progress_.plan(cells(block.residues, length_of(target)));
    }
    return block.later_targets;
  }

  /// Whether such pairs are so much faster in the lanes kernel that a task should collect enough to fill the lanes.
  bool lanes_are_faster(std::size_t query_length, std::size_t target_length) const {
    const auto [shorter, longer] = std::minmax(query_length, target_length);
    const bool protein = setup_.options.scoring.substitution.alphabet() == Alphabet::protein;
    return shorter < kernels::short_query_length ||
           (longer <= kernels::max_lane_query_length && (protein || shorter < long_nucleotide_length));
  }

  /// Reads the next block of queries, or returns null at the end. Small blocks let output overlap with computing.
  /// Blocks are larger if the database is not resident, because each block then sends all of it again.
  std::shared_ptr<QueryBlock> read_block() {
    const std::size_t min_residues = setup_.task_scale * (targets_.resident() ? 1 << 10 : 1 << 14);
    const bool has_long_targets = target_residues(targets_.max_length()) > kernels::max_lane_query_length;
    const std::string origin = source_.origin();
    auto block = std::make_shared<QueryBlock>(QueryBlock{.first_index = queries_read_});
    while (std::optional<Sequence> query = source_.next()) {
      setup_.encoding.check(*query, Side::query, origin);
      block->residues += query_residues(*query);
      block->queries.push_back(std::make_shared<Sequence>(std::move(*query)));
      block->found.emplace_back(top_ ? 0 : kept_);
      const bool fills_lanes = block->queries.size() % setup_.lanes == 0 || !has_long_targets ||
                               query_residues(*block->queries.back()) >= kernels::short_query_length;
      const bool enough = fills_lanes && block->residues >= min_residues &&
                          cells(block->residues, target_residues(targets_.residues())) >= 16 * task_cells_;
      if (enough || block->full(setup_.options.ties ? targets_.size() : kept_)) break;
    }
    queries_read_ += block->queries.size();
    block->tied.resize(setup_.options.ties ? block->queries.size() : 0);
    return block->queries.empty() ? nullptr : block;
  }

  /// Returns the prefix of `rest` that makes the next piece. `rest` lists the remaining targets, longest first.
  std::span<const std::size_t> next_piece(std::span<const std::size_t> rest, std::size_t query_length) const {
    const auto belongs_in_lane = [&](std::size_t length) {
      return length <= kernels::max_lane_query_length && lanes_are_faster(query_length, length);
    };
    const double piece_bytes = setup_.task_scale > 1 ? gpu_piece_bytes : cached_piece_bytes;
    auto enough_bytes = static_cast<std::size_t>(std::min(piece_bytes, 4 * task_cells_ / cells(query_length + 1, 1)));
    // A lane that finishes starts on another target. So no lane idles if each has as much work as the longest target.
    const std::size_t longest = length_of(rest[0]);
    if (belongs_in_lane(longest)) enough_bytes = std::max(enough_bytes, longest * setup_.lanes * 9 / 10);

    std::size_t bytes = 0;
    std::size_t count = 0;
    while (count < rest.size()) {
      const std::size_t length = length_of(rest[count++]);
      bytes += length + 4 * sizeof(kernels::SequenceRange);
      const bool fills_lanes = count % setup_.lanes == 0 || !belongs_in_lane(length);
      if ((bytes >= enough_bytes && fills_lanes) || bytes * frames_.target.size() >= 4 * setup_.batch_bytes()) break;
    }
    return rest.first(count);
  }

  /// Returns the arguments with each frame of each target of the piece, for queries of up to `query_letters`.
  TargetArguments arguments_of(std::span<const std::size_t> piece, std::size_t query_letters) const {
    TargetArguments arguments(setup_.encoding, &targets_);
    for (const std::size_t index : piece) {
      const std::shared_ptr<const Sequence> target = targets_.resident() ? nullptr : targets_.at(index);
      const Range whole = setup_.whole_region(query_letters, targets_.length(index)).target;
      for (const Frame frame : frames_.target) arguments.add(arguments.locate(index, target.get(), whole, frame));
    }
    return arguments;
  }

  void submit_piece(const std::shared_ptr<QueryBlock>& block, std::span<const std::size_t> piece) {
    const std::size_t longest_query =
        setup_.options.circular ? block->longest_query({0, block->queries.size()}).letters.size() : 0;
    const TargetArguments targets = arguments_of(piece, longest_query);
    const std::size_t columns = piece.size() * frames_.target.size();
    std::size_t piece_residues = 0;
    for (const std::size_t target : piece) piece_residues += length_of(target);
    // With only a few targets, the kernel spreads the queries across the lanes instead.
    const bool queries_fill_lanes =
        columns < setup_.lanes && block->queries.size() * frames_.query.size() >= kernels::min_worthwhile_lanes;

    for (IndexRange range; range.end < block->queries.size(); range.begin = range.end) {
      std::vector<kernels::Code> codes;
      std::vector<kernels::SequenceRange> queries;
      std::size_t residues = 0;
      std::size_t bytes = 0;
      while (range.end < block->queries.size()) {
        const Sequence& query = *block->queries[range.end++];
        for (const Frame frame : frames_.query) {
          queries.push_back(setup_.encoding.append(query.letters, Side::query, frame, codes));
        }
        residues += query_residues(query);
        bytes = codes.size() + queries.size() * (5 * sizeof(kernels::SequenceRange) + columns * sizeof(std::int32_t));
        const bool may_stop = !queries_fill_lanes || queries.size() % setup_.lanes == 0 ||
                              !lanes_are_faster(query_residues(query), length_of(piece[0]));
        if ((may_stop && cells(residues, piece_residues) >= task_cells_) || bytes >= setup_.batch_bytes()) break;
      }
      window_.submit(
          kernels::score_all, {setup_.encoding, std::move(codes), std::move(queries), targets},
          {cells(residues, piece_residues), bytes + targets.bytes()},
          [this, block, range, piece] { return describe_pair(block->longest_query(range), *targets_.at(piece[0])); },
          [this, block, range, piece](std::span<const std::int32_t> scores) { collect(*block, range, piece, scores); });
    }
  }

  /// Takes a task's scores, which have a row for each frame of each query and a column for each frame of each target.
  void collect(QueryBlock& block, IndexRange queries, std::span<const std::size_t> piece,
               std::span<const std::int32_t> scores) const {
    const std::size_t columns = piece.size() * frames_.target.size();
    for (std::size_t query = queries.begin; query < queries.end; ++query) {
      for (std::size_t i = 0; i < piece.size(); ++i) {
        if (!are_paired(pairing_, block.first_index + query, piece[i])) continue;
        keep(in_best_frames(piece[i], scores.subspan(i * frames_.target.size()), columns), block, query);
      }
      scores = scores.subspan(frames_.query.size() * columns);
    }
  }

  Candidate in_best_frames(std::size_t target, std::span<const std::int32_t> scores, std::size_t columns) const {
    Candidate best{target, scores[0]};
    for (std::size_t row = 0; row < frames_.query.size(); ++row) {
      for (std::size_t column = 0; column < frames_.target.size(); ++column) {
        const std::int32_t score = scores[row * columns + column];
        if (score > best.score) best = {target, score, frames_.query[row], frames_.target[column]};
      }
    }
    return best;
  }

  void keep(Candidate candidate, QueryBlock& block, std::size_t query) const {
    std::vector<Candidate>& found = block.found[query];
    if (!top_) {
      found[candidate.target] = candidate;
      return;
    }
    if (found.size() < kept_) {
      found.push_back(candidate);
      return std::push_heap(found.begin(), found.end());
    }
    if (candidate < found.front()) {
      std::pop_heap(found.begin(), found.end());
      std::swap(candidate, found.back());
      std::push_heap(found.begin(), found.end());
    }
    if (!setup_.options.ties) return;
    // `candidate` is now the one that is not among the best.
    std::vector<Candidate>& tied = block.tied[query];
    if (!tied.empty() && tied.front().score < found.front().score) tied.clear();
    if (candidate.score == found.front().score) tied.push_back(candidate);
  }

  void deliver(QueryBlock& block) {
    for (std::size_t query = 0; query < block.queries.size(); ++query) {
      std::vector<Candidate>& found = block.found[query];
      const std::size_t query_index = block.first_index + query;
      if (top_) {
        if (setup_.options.ties) found.insert(found.end(), block.tied[query].begin(), block.tied[query].end());
        std::sort(found.begin(), found.end());
      } else if (pairing_ != Pairing::all) {
        const auto own = found.begin() + static_cast<std::ptrdiff_t>(query_index);
        found.erase(pairing_ == Pairing::later_records ? found.begin() : own, own + 1);
      }
      const std::int32_t min_score = hits_.criteria().min_score(*block.queries[query], 0);
      for (const Candidate& candidate : found) {
        // A read that maps nowhere must still be reported.
        if (candidate.score < min_score && !(setup_.options.mapping && &candidate == found.data())) continue;
        Hit hit{block.queries[query], targets_.at(candidate.target), query_index, candidate.target, {candidate.score}};
        setup_.describe_frames(hit.alignment, candidate.query_frame, candidate.target_frame);
        hits_.add_scored(std::move(hit));
      }
    }
  }

  const Setup& setup_;
  const Targets& targets_;
  Frames frames_;
  SequenceSource& source_;
  Pairing pairing_;
  std::optional<std::size_t> top_;
  std::size_t kept_;
  double task_cells_;
  HitPipeline& hits_;
  std::size_t queries_read_ = 0;
  ProgressTracker& progress_;
  TaskWindow window_;
};

}  // namespace

void scan(const JobContext& job, SequenceSource& queries, Pairing pairing, std::optional<std::size_t> top,
          HitPipeline& hits) {
  Scan(job, queries, pairing, top, hits).run();
}

}  // namespace yoke::align
