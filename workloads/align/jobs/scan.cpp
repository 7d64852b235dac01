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

/// The score of one target against a query, on the better strand.
struct Candidate {
  std::size_t target = 0;
  std::int32_t score = 0;
  Strand strand = Strand::forward;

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
  std::size_t residues = 0;
};

/// One run of `scan`. It reads the queries in blocks and cuts the database into pieces. Each task scores some queries
/// of a block against one piece.
class Scan {
 public:
  Scan(const Setup& setup, const Targets& targets, SequenceSource& queries, std::optional<std::size_t> top,
       const HitSink& sink)
      : setup_(setup),
        targets_(targets),
        source_(queries),
        top_(top),
        kept_(std::min(top.value_or(targets.size()), targets.size())),
        task_cells_(core_task_cells * static_cast<double>(setup.task_scale)),
        sink_(sink),
        progress_(setup.options, &queries),
        traces_(setup, &targets, progress_, sink),
        window_(setup, progress_) {}

  void run() {
    while (const std::shared_ptr<QueryBlock> block = read_block()) {
      for (std::span<const std::size_t> rest = targets_.longest_first(); !rest.empty();) {
        const std::span<const std::size_t> piece = next_piece(rest, block->residues / block->queries.size());
        submit_piece(block, piece);
        rest = rest.subspan(piece.size());
      }
      window_.then({.host_bytes = block->residues + block->queries.size() * kept_ * sizeof(Candidate)},
                   [this, block] { deliver(*block); });
    }
    window_.drain();
    traces_.finish();
  }

 private:
  double cells(std::size_t query_residues, std::size_t target_residues) const {
    return static_cast<double>(query_residues * setup_.strands().size()) * static_cast<double>(target_residues);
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
    const bool has_long_targets =
        targets_.size() > 0 && targets_.length(targets_.longest_first()[0]) > kernels::max_lane_query_length;
    const std::string origin = source_.origin();
    auto block = std::make_shared<QueryBlock>(QueryBlock{.first_index = queries_read_});
    while (std::optional<Sequence> query = source_.next()) {
      setup_.encoding.check(*query, origin);
      block->residues += query->letters.size();
      block->queries.push_back(std::make_shared<Sequence>(std::move(*query)));
      block->found.emplace_back(top_ ? 0 : kept_);
      const bool fills_lanes = block->queries.size() % setup_.lanes == 0 || !has_long_targets ||
                               block->queries.back()->letters.size() >= kernels::short_query_length;
      const bool enough = fills_lanes && block->residues >= min_residues &&
                          cells(block->residues, targets_.residues()) >= 16 * task_cells_;
      if (enough || block->full(kept_)) break;
    }
    queries_read_ += block->queries.size();
    progress_.plan(cells(block->residues, targets_.residues()));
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
    const std::size_t longest = targets_.length(rest[0]);
    if (belongs_in_lane(longest)) enough_bytes = std::max(enough_bytes, longest * setup_.lanes * 9 / 10);

    std::size_t bytes = 0;
    std::size_t count = 0;
    while (count < rest.size()) {
      const std::size_t length = targets_.length(rest[count++]);
      bytes += length + 4 * sizeof(kernels::SequenceRange);
      const bool fills_lanes = count % setup_.lanes == 0 || !belongs_in_lane(length);
      if ((bytes >= enough_bytes && fills_lanes) || bytes >= 4 * setup_.batch_bytes()) break;
    }
    return rest.first(count);
  }

  void submit_piece(const std::shared_ptr<QueryBlock>& block, std::span<const std::size_t> piece) {
    TargetArguments targets(setup_.encoding, &targets_);
    std::size_t target_residues = 0;
    for (const std::size_t target : piece) {
      targets.add(target);
      target_residues += targets_.length(target);
    }
    // With only a few targets, the kernel spreads the queries across the lanes instead.
    const bool queries_fill_lanes =
        piece.size() < setup_.lanes && block->queries.size() * setup_.strands().size() >= kernels::min_worthwhile_lanes;

    for (IndexRange range; range.end < block->queries.size(); range.begin = range.end) {
      std::vector<kernels::Code> codes;
      std::vector<kernels::SequenceRange> queries;
      std::size_t residues = 0;
      std::size_t bytes = 0;
      while (range.end < block->queries.size()) {
        const std::string& letters = block->queries[range.end++]->letters;
        for (const Strand strand : setup_.strands()) {
          queries.push_back(setup_.encoding.append_query(letters, strand, codes));
        }
        residues += letters.size();
        bytes =
            codes.size() + queries.size() * (5 * sizeof(kernels::SequenceRange) + piece.size() * sizeof(std::int32_t));
        const bool may_stop = !queries_fill_lanes || queries.size() % setup_.lanes == 0 ||
                              !lanes_are_faster(letters.size(), targets_.length(piece[0]));
        if ((may_stop && cells(residues, target_residues) >= task_cells_) || bytes >= setup_.batch_bytes()) break;
      }
      window_.submit(
          kernels::score_all, {std::move(codes), std::move(queries), targets},
          {cells(residues, target_residues), bytes + targets.bytes()},
          [this, block, range, piece] { return describe_pair(block->longest_query(range), *targets_.at(piece[0])); },
          [this, block, range, piece](std::span<const std::int32_t> scores) { collect(*block, range, piece, scores); });
    }
  }

  void collect(QueryBlock& block, IndexRange queries, std::span<const std::size_t> piece,
               std::span<const std::int32_t> scores) const {
    const std::size_t strands = setup_.strands().size();
    for (std::size_t query = queries.begin; query < queries.end;
         ++query, scores = scores.subspan(strands * piece.size())) {
      for (std::size_t i = 0; i < piece.size(); ++i) {
        Candidate candidate{piece[i], scores[i]};
        if (strands == 2 && scores[piece.size() + i] > scores[i]) {
          candidate = {piece[i], scores[piece.size() + i], Strand::reverse};
        }
        keep(candidate, block.found[query]);
      }
    }
  }

  void keep(const Candidate& candidate, std::vector<Candidate>& found) const {
    if (!top_) {
      found[candidate.target] = candidate;
      return;
    }
    if (found.size() == kept_) {
      if (!(candidate < found.front())) return;
      std::pop_heap(found.begin(), found.end());
      found.pop_back();
    }
    found.push_back(candidate);
    std::push_heap(found.begin(), found.end());
  }

  void deliver(QueryBlock& block) {
    static constexpr std::array each_strand{Strand::forward, Strand::reverse};
    for (std::size_t query = 0; query < block.queries.size(); ++query) {
      std::vector<Candidate>& found = block.found[query];
      if (top_) std::sort_heap(found.begin(), found.end());
      for (const auto [target, score, strand] : found) {
        Hit hit{block.queries[query], targets_.at(target), block.first_index + query, target, {score, strand}};
        if (setup_.options.score_only) {
          hit.significance = setup_.significance(score, hit.query->letters.size(), targets_.residues());
          sink_(std::move(hit));
        } else {
          traces_.add(std::move(hit), std::span(each_strand).subspan(strand == Strand::forward ? 0 : 1, 1));
        }
      }
    }
  }

  const Setup& setup_;
  const Targets& targets_;
  SequenceSource& source_;
  std::optional<std::size_t> top_;
  std::size_t kept_;
  double task_cells_;
  const HitSink& sink_;
  std::size_t queries_read_ = 0;
  ProgressTracker progress_;
  PairStream traces_;
  TaskWindow window_;
};

}  // namespace

void scan(const Setup& setup, const Targets& targets, SequenceSource& queries, std::optional<std::size_t> top,
          const HitSink& sink) {
  Scan(setup, targets, queries, top, sink).run();
}

}  // namespace yoke::align
