#include "jobs/pair_stream.hpp"

#include <utility>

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

double cells_of(const Hit& hit) {
  return static_cast<double>(hit.query->letters.size()) * static_cast<double>(hit.target->letters.size());
}

}  // namespace

PairStream::PairStream(const Setup& setup, const Targets* database, ProgressTracker& progress, const HitSink& sink)
    : setup_(setup),
      database_(database),
      progress_(progress),
      sink_(sink),
      batch_{.targets = {setup.encoding, database}},
      window_(setup, progress) {}

void PairStream::add(Hit hit, std::span<const Strand> strands) {
  const std::size_t query_length = hit.query->letters.size();
  const double cells = cells_of(hit);
  progress_.plan(cells * static_cast<double>(strands.size()));
  const auto task_scale = static_cast<double>(setup_.task_scale);
  if (cells >= task_scale * large_pair_cells && query_length >= kernels::short_query_length) close_batch();
  append(std::move(hit), strands);

  constexpr std::size_t max_host_bytes = 64 << 20;
  const bool fills_lanes = batch_.queries.size() % setup_.lanes == 0;
  if (batch_.size.cells >= task_scale * batch_cells(query_length, cells, fills_lanes) ||
      batch_.size.host_bytes >= max_host_bytes ||
      batch_.task_bytes + batch_.query_codes.size() + batch_.targets.bytes() >= setup_.batch_bytes()) {
    close_batch();
  }
}

void PairStream::append(Hit hit, std::span<const Strand> strands) {
  const std::string& query = hit.query->letters;
  const std::string& target = hit.target->letters;
  // In an all-against-all job, the same sequence comes many times in a row. The task needs only one copy of it.
  const bool same_query = !batch_.hits.empty() && batch_.hits.back().query == hit.query &&
                          std::ranges::equal(batch_.strands.back(), strands);
  const bool same_target = !batch_.hits.empty() && batch_.hits.back().target == hit.target;
  for (const Strand strand : strands) {
    batch_.queries.push_back(same_query ? batch_.queries[batch_.queries.size() - strands.size()]
                                        : setup_.encoding.append_query(query, strand, batch_.query_codes));
    if (same_target || strand != strands.front()) {
      batch_.targets.repeat_last();
    } else {
      batch_.targets.add(hit.target_index, hit.target.get());
    }
    constexpr std::size_t bytes_per_pair = 96;
    const std::size_t words = setup_.options.score_only ? 1 : kernels::max_packed_words(query.size(), target.size());
    batch_.task_bytes += bytes_per_pair + words * sizeof(std::uint32_t);
    batch_.size.cells += cells_of(hit);
  }
  constexpr std::size_t bytes_per_hit = 400;
  batch_.size.host_bytes += bytes_per_hit + (same_query ? 0 : 2 * query.size()) + (same_target ? 0 : target.size());
  batch_.hits.push_back(std::move(hit));
  batch_.strands.push_back(strands);
}

void PairStream::close_batch() {
  if (batch_.hits.size() == 1 || batch_.queries.size() >= kernels::min_worthwhile_lanes ||
      batch_.size.cells < static_cast<double>(8 * setup_.task_scale) * large_pair_cells)
    return submit_batch();
  // The batch is large but has too few pairs to fill the lanes. As separate tasks, they can at least use all cores.
  Batch sparse = take_batch();
  for (std::size_t index = 0; index < sparse.hits.size(); ++index) {
    append(std::move(sparse.hits[index]), sparse.strands[index]);
    submit_batch();
  }
}

PairStream::Batch PairStream::take_batch() { return std::exchange(batch_, {.targets = {setup_.encoding, database_}}); }

void PairStream::finish() {
  close_batch();
  window_.drain();
}

void PairStream::submit_batch() {
  if (batch_.hits.empty()) return;
  const auto batch = std::make_shared<Batch>(take_batch());
  const std::size_t count = batch->queries.size();
  TaskWindow::Sequences sequences{std::move(batch->query_codes), std::move(batch->queries), std::move(batch->targets)};
  const auto describe = [batch] {
    const Hit& largest = *std::ranges::max_element(batch->hits, {}, cells_of);
    return describe_pair(*largest.query, *largest.target);
  };
  if (setup_.options.score_only) {
    window_.submit(kernels::score_pairs, std::move(sequences), batch->size, describe,
                   [this, batch](const std::vector<std::int32_t>& scores) {
                     deliver(*batch,
                             [&, next = std::size_t{0}]() mutable { return Alignment{.score = scores.at(next++)}; });
                   });
  } else {
    window_.submit(kernels::trace_pairs, std::move(sequences), batch->size, describe,
                   [this, batch, count](std::span<const std::uint32_t> words) {
                     std::vector<Alignment> alignments = kernels::unpack(words, count);
                     deliver(*batch, [next = alignments.begin()]() mutable { return std::move(*next++); });
                   });
  }
}

template <class Next>
void PairStream::deliver(Batch& batch, Next next) const {
  for (std::size_t index = 0; index < batch.hits.size(); ++index) {
    Hit& hit = batch.hits[index];
    Alignment& best = hit.alignment;
    for (const Strand strand : batch.strands[index]) {
      Alignment alignment = next();
      alignment.strand = strand;
      if (strand == batch.strands[index].front() || alignment.score > best.score) best = std::move(alignment);
    }
    const auto query_length = static_cast<std::uint32_t>(hit.query->letters.size());
    if (best.strand == Strand::reverse && !best.cigar.empty()) {
      best.query_end = query_length - std::exchange(best.query_begin, query_length - best.query_end);
    }
    hit.significance =
        setup_.significance(best.score, query_length, database_ ? database_->residues() : hit.target->letters.size());
    sink_(std::move(hit));
  }
}

}  // namespace yoke::align
