#include "jobs/pair_stream.hpp"

#include <utility>

#include "io/aligned_letters.hpp"
#include "jobs/work_estimate.hpp"
#include "kernels/lanes/lanes.hpp"

namespace yoke::align {
namespace {

// The cell counts below are for a CPU core. They are multiplied by `Setup::task_scale`.

/// About a millisecond of work. A pair of this size gets its own task, which may use several threads.
constexpr double large_pair_cells = 1 << 25;
constexpr double small_pair_cells = 1 << 20;
/// A few seconds of work, which is enough to fill a vector with reads against a bacterial genome.
constexpr double max_batch_cells = 4096 * large_pair_cells;

/// Returns the number of cells at which a batch is full, given the pair just added. Small pairs get larger batches,
/// because many of them sort better into lanes. Batching large pairs would only unbalance the cores.
double batch_cells(std::size_t query_length, double pair_cells, bool fills_lanes) {
  if (query_length < kernels::short_query_length && !fills_lanes) return max_batch_cells;
  return pair_cells < small_pair_cells ? 4 * large_pair_cells : large_pair_cells;
}

/// On a circle, this leaves out the part of the range that lies past the origin.
std::string_view letters_in(const Sequence& sequence, Range range) {
  return std::string_view(sequence.letters)
      .substr(std::min<std::size_t>(range.begin, sequence.letters.size()), range.size());
}

/// Converts the positions from `begin` to `end` in one frame of `part` to positions in the whole sequence.
void to_given_positions(std::uint32_t& begin, std::uint32_t& end, Range part, Frame frame, bool translated) {
  if (translated) {
    const std::uint32_t skipped = std::abs(frame) - 1;
    begin = std::min(3 * begin + skipped, part.size());
    end = std::min(3 * end + skipped, part.size());
  }
  if (frame < 0) end = part.size() - std::exchange(begin, part.size() - end);
  begin += part.begin;
  end += part.begin;
}

/// Returns the number of a frame as BLAST counts it: from the start of the whole sequence's forward or reverse strand.
Frame frame_in_whole(Frame frame, std::int64_t begin, std::int64_t end, std::int64_t length) {
  return static_cast<Frame>(frame > 0 ? begin % 3 + 1 : -((4 * length - end) % 3 + 1));
}

/// Relabels the CIGAR's pairs of letters. The kernels write `=` only for equal codes, but IUPAC codes match more.
void mark_identical_bases(Hit& hit, const Substitution& substitution) {
  const AlignedRows rows = rows_of_cigar(hit);
  Cigar& cigar = hit.alignment.cigar;
  cigar.clear();
  for (std::size_t column = 0; column < rows.query.size(); ++column) {
    const char query = rows.query[column];
    const char target = rows.target[column];
    const Edit if_paired = substitution.identical(query, target) ? Edit::match : Edit::mismatch;
    const Edit edit = query == '-' ? Edit::deletion : target == '-' ? Edit::insertion : if_paired;
    if (cigar.empty() || cigar.back().edit != edit) cigar.push_back({edit, 0});
    ++cigar.back().length;
  }
}

}  // namespace

PairStream::PairStream(const JobContext& job, Traceback traceback, Sink sink)
    : setup_(job.setup),
      database_(job.database),
      progress_(job.progress),
      places_(job.places),
      traceback_(traceback),
      sink_(std::move(sink)),
      batch_{.targets = {job.setup.encoding, job.database}},
      window_(job.setup, job.progress) {}

void PairStream::add(Hit&& hit, Frames frames, Region region, std::int32_t min_score) {
  if (frames.count() == 0 && batch_.pairs.empty() && window_.empty()) return sink_(std::move(hit));
  const Places* places = frames.count() == 0 ? nullptr : places_.find(hit.query_index, hit.target_index, min_score);
  if (!places) return add_part({std::move(hit), frames, region, min_score});

  std::vector<Place> parts = places->within(frames.query, region.target, min_score);
  std::erase_if(parts,
                [&](const Place& part) { return std::int64_t{part.range.size()} * setup_.highest_score < min_score; });
  hit.alignment = {.score = kernels::no_score};
  for (const Place& part : parts) {
    add_part({hit, {only(part.strand), frames.target}, {region.query, part.range}, min_score, &part != &parts.back()});
  }
  if (parts.empty()) add_part({std::move(hit), Frames{}, region, min_score});
}

void PairStream::add_part(Pair&& pair) {
  const auto& [hit, frames, region, min_score, has_more_parts, skipped] = pair;
  const std::size_t query_length = setup_.encoding.residues(region.query.size(), Side::query);
  const auto frame_count = static_cast<double>(frames.count());
  const double whole = frame_count * setup_.cells(region.query.size(), region.target.size());
  const double on_cpu = estimate_cells_on_cpu(setup_, letters_in(*hit.query, region.query),
                                              letters_in(*hit.target, region.target), frames);
  pair.skipped_cells = on_cpu < whole / 2 ? whole - on_cpu : 0;
  const double cells = (whole - (setup_.has_cpu ? skipped : 0)) / std::max(frame_count, 1.0);
  progress_.plan(whole);
  const auto task_scale = static_cast<double>(setup_.task_scale);
  const bool is_large = cells >= task_scale * large_pair_cells && query_length >= kernels::short_query_length;
  const bool shares_lanes = continues_protein(hit);
  if (is_large || (batch_.is_full && !shares_lanes)) close_batch();
  append(std::move(pair));

  const bool fills_lanes = batch_.queries.size() % setup_.lanes == 0;
  const double work = setup_.has_cpu ? batch_.size.cells_on_cpu() : batch_.size.cells;
  const std::size_t bytes = batch_.task_bytes + batch_.query_codes.size() + batch_.targets.bytes();
  batch_.is_full = work >= task_scale * batch_cells(query_length, cells, fills_lanes) || bytes >= setup_.batch_bytes();
  // More pairs would push each other out of the host's cache, and the host limits a GPU on short pairs.
  constexpr std::size_t max_gpu_pairs = 2048;
  if (!setup_.has_cpu && batch_.pairs.size() >= max_gpu_pairs) batch_.is_full = true;
  const bool may_grow = shares_lanes && !is_large && work < 64 * large_pair_cells &&
                        bytes < std::min(4 * setup_.batch_bytes(), setup_.memory_bytes / 32);
  constexpr std::size_t max_host_bytes = 64 << 20;
  if ((batch_.is_full && !may_grow) || batch_.size.host_bytes >= max_host_bytes) close_batch();
}

/// Proteins share a CPU's lanes only if they have one query. So a full batch grows until its query changes.
bool PairStream::continues_protein(const Hit& hit) const {
  return setup_.task_scale == 1 && setup_.options.scoring.substitution.alphabet() == Alphabet::protein &&
         !batch_.pairs.empty() && batch_.pairs.back().hit.query == hit.query &&
         setup_.encoding.residues(hit.query->letters.size(), Side::query) <= kernels::max_lane_query_length;
}

void PairStream::append(Pair&& pair) {
  const auto& [hit, frames, region, min_score, has_more_parts, skipped_cells] = pair;
  // In an all-against-all job, the same sequence comes many times in a row. The task needs only one copy of it.
  const Pair* last = batch_.pairs.empty() ? nullptr : &batch_.pairs.back();
  const bool same_query = last != nullptr && last->hit.query == hit.query && last->region.query == region.query &&
                          std::ranges::equal(last->frames.query, frames.query);
  const bool same_target = last != nullptr && last->hit.target == hit.target && last->region.target == region.target &&
                           std::ranges::equal(last->frames.target, frames.target);
  if (!same_query) {
    const std::string_view letters = letters_in(*hit.query, region.query);
    last_query_.clear();
    for (const Frame frame : frames.query) {
      last_query_.push_back(setup_.encoding.append(letters, Side::query, frame, batch_.query_codes));
    }
  }
  if (!same_target) {
    last_target_.clear();
    for (const Frame frame : frames.target) {
      last_target_.push_back(batch_.targets.locate(hit.target_index, hit.target.get(), region.target, frame));
    }
  }

  const kernels::Threshold threshold{min_score, static_cast<std::uint32_t>(batch_.queries.size())};
  for (const kernels::SequenceRange query : last_query_) {
    for (const kernels::SequenceRange target : last_target_) {
      batch_.queries.push_back(query);
      batch_.targets.add(target);
      batch_.thresholds.push_back(threshold);
      constexpr std::size_t bytes_per_pair = 96;
      const std::size_t words =
          traceback_ == Traceback::no ? 1 : kernels::max_packed_words(query.length, target.length);
      batch_.task_bytes += bytes_per_pair + words * sizeof(std::uint32_t);
      batch_.size.host_bytes += words * sizeof(std::uint32_t);
      batch_.size.cells += static_cast<double>(query.length) * static_cast<double>(target.length);
    }
  }
  batch_.size.skipped_cells += skipped_cells;
  constexpr std::size_t bytes_per_hit = 500;
  const bool holds_target = last == nullptr || last->hit.target != hit.target;
  batch_.size.host_bytes +=
      bytes_per_hit + (same_query ? 0 : 2 * region.query.size()) + (holds_target ? hit.target->letters.size() : 0);
  batch_.pairs.push_back(std::move(pair));
}

void PairStream::close_batch() {
  if (batch_.pairs.size() == 1 || batch_.queries.size() >= kernels::min_worthwhile_lanes ||
      batch_.size.cells_on_cpu() < static_cast<double>(8 * setup_.task_scale) * large_pair_cells)
    return submit_batch();
  // The batch is large but has too few pairs to fill the lanes. As separate tasks, they can at least use all cores.
  Batch sparse = take_batch();
  for (Pair& pair : sparse.pairs) {
    append(std::move(pair));
    submit_batch();
  }
}

PairStream::Batch PairStream::take_batch() {
  Batch full = std::exchange(batch_, {.targets = {setup_.encoding, database_}});
  if (!full.is_full) return full;
  // The next batch is likely to be as large.
  batch_.pairs.reserve(full.pairs.size() + full.pairs.size() / 16);
  batch_.query_codes.reserve(full.query_codes.size() + full.query_codes.size() / 16);
  batch_.targets.reserve_like(full.targets);
  return full;
}

void PairStream::finish() {
  close_batch();
  window_.drain();
}

void PairStream::submit_batch() {
  if (batch_.pairs.empty()) return;
  const auto batch = std::make_shared<Batch>(take_batch());
  const std::size_t count = batch->queries.size();
  if (count == 0) {
    return window_.then(batch->size, [this, batch] { deliver(*batch, Ambiguity::none, [] { return Alignment(); }); });
  }
  TaskWindow::Sequences sequences(setup_.encoding, std::move(batch->query_codes), std::move(batch->queries),
                                  std::move(batch->targets));
  sequences.thresholds = std::move(batch->thresholds);
  const auto describe = [this, batch] {
    const auto cells_of = [&](const Pair& pair) {
      return setup_.cells(pair.region.query.size(), pair.region.target.size());
    };
    const Hit& largest = std::ranges::max_element(batch->pairs, {}, cells_of)->hit;
    return describe_pair(*largest.query, *largest.target);
  };
  if (traceback_ == Traceback::no) {
    window_.submit(kernels::score_pairs, std::move(sequences), batch->size, describe,
                   [this, batch](const std::vector<std::int32_t>& scores) {
                     deliver(*batch, Ambiguity::none,
                             [&, next = std::size_t{0}]() mutable { return Alignment{.score = scores.at(next++)}; });
                   });
  } else {
    const Ambiguity ambiguity = sequences.ambiguity;
    window_.submit(kernels::trace_pairs, std::move(sequences), batch->size, describe,
                   [this, batch, count, ambiguity](std::span<const std::uint32_t> words) {
                     std::vector<Alignment> alignments = kernels::unpack(words, count);
                     deliver(*batch, ambiguity, [next = alignments.begin()]() mutable { return std::move(*next++); });
                   });
  }
}

template <class Next>
void PairStream::deliver(Batch& batch, Ambiguity ambiguity, Next next) {
  for (Pair& pair : batch.pairs) {
    Hit& hit = pair.hit;
    std::optional<std::pair<Frame, Frame>> best_frames;
    for (const Frame query_frame : pair.frames.query) {
      for (const Frame target_frame : pair.frames.target) {
        Alignment alignment = next();
        if (best_frames && alignment.score <= hit.alignment.score) continue;
        hit.alignment = std::move(alignment);
        best_frames = {query_frame, target_frame};
      }
    }
    if (best_frames && hit.alignment.score < pair.min_score) {
      hit.alignment = {.score = kernels::no_score};  // the devices may differ in what they return for it
      best_frames.reset();
    }
    if (best_frames) convert_positions(pair, best_frames->first, best_frames->second);
    if (ambiguity != Ambiguity::none && has_ambiguous_bases(hit))
      mark_identical_bases(hit, setup_.options.scoring.substitution);
    finish_part(pair);
  }
}

void PairStream::finish_part(Pair& pair) {
  if (!best_part_ && !pair.has_more_parts) return sink_(std::move(pair.hit));
  if (!best_part_ || pair.hit.alignment.score > best_part_->alignment.score) best_part_ = std::move(pair.hit);
  if (!pair.has_more_parts) sink_(*std::exchange(best_part_, std::nullopt));
}

void PairStream::convert_positions(Pair& pair, Frame query_frame, Frame target_frame) const {
  Alignment& found = pair.hit.alignment;
  setup_.describe_frames(found, query_frame, target_frame);
  if (found.cigar.empty()) return;
  to_given_positions(found.query_begin, found.query_end, pair.region.query, query_frame, found.query_frame != 0);
  to_given_positions(found.target_begin, found.target_end, pair.region.target, target_frame, found.target_frame != 0);
  const auto target_length = static_cast<std::uint32_t>(pair.hit.target->letters.size());
  if (setup_.options.circular && found.target_begin >= target_length) {
    found.target_begin -= target_length;
    found.target_end -= target_length;
  }
  if (found.query_frame != 0) {
    found.query_frame =
        frame_in_whole(query_frame, found.query_begin, found.query_end, std::ssize(pair.hit.query->letters));
  }
  if (found.target_frame != 0) {
    found.target_frame = frame_in_whole(target_frame, found.target_begin, found.target_end, target_length);
  }
}

std::vector<Alignment> align_regions(const JobContext& job, Traceback traceback, std::span<const PairRegion> regions) {
  std::vector<Alignment> alignments;
  PairStream stream(job, traceback, [&](Hit&& hit) { alignments.push_back(std::move(hit.alignment)); });
  for (const auto& [pair, region, min_score] : regions) {
    stream.add({pair->query, pair->target, pair->query_index, pair->target_index}, job.frames, region, min_score);
  }
  stream.finish();
  return alignments;
}

}  // namespace yoke::align
