#include "jobs/pair_stream.hpp"

#include <utility>

#include "kernels/lanes.hpp"

namespace yoke::align {
namespace {

/// About a millisecond. A pair of this size goes alone, and may get a team.
constexpr double batch_cells = 1 << 25;
/// A shorter query leaves most of a wavefront's strip empty. Its batch may grow this far to fill the lanes instead.
constexpr std::size_t short_query_length = 400;
constexpr double short_query_batch_cells = 1LL << 33;

}  // namespace

PairStream::PairStream(const Setup& setup, const Targets* database, Meter& meter, const HitSink& sink)
    : setup_(setup),
      database_(database),
      meter_(meter),
      sink_(sink),
      batch_{.targets = {setup.encoding, database}},
      window_(setup, meter) {}

void PairStream::add(Hit hit, std::span<const Strand> strands) {
  const std::string& query = hit.query->letters;
  const std::string& target = hit.target->letters;
  const double cells = static_cast<double>(query.size()) * static_cast<double>(target.size());
  const double most_cells = query.size() < short_query_length ? short_query_batch_cells : batch_cells;
  if (cells >= most_cells) submit_batch();

  // All against all, a query comes many times in a row, and need not travel again.
  const bool same_query = !batch_.hits.empty() && batch_.hits.back().query == hit.query &&
                          std::ranges::equal(batch_.strands.back(), strands);
  for (const Strand strand : strands) {
    batch_.queries.push_back(same_query ? batch_.queries[batch_.queries.size() - strands.size()]
                                        : setup_.encoding.append_query(query, strand, batch_.query_codes));
    if (strand == strands.front()) {
      batch_.targets.add(hit.target_index, hit.target.get());
    } else {
      batch_.targets.repeat_last();
    }
    constexpr std::size_t bytes_per_pair = 64;
    const std::size_t words = setup_.options.score_only ? 1 : kernels::max_packed_words(query.size(), target.size());
    batch_.task_bytes += bytes_per_pair + words * sizeof(std::uint32_t);
    batch_.size.cells += cells;
    meter_.plan(cells);
  }
  constexpr std::size_t bytes_per_hit = 400;
  batch_.size.host_bytes += bytes_per_hit + (same_query ? 0 : 2 * query.size()) + target.size();
  batch_.hits.push_back(std::move(hit));
  batch_.strands.push_back(strands);

  const std::size_t bytes = batch_.task_bytes + batch_.query_codes.size() + batch_.targets.bytes();
  const bool fills_lanes = batch_.queries.size() % kernels::max_lanes == 0;
  if (batch_.size.cells >= (fills_lanes ? batch_cells : most_cells) || bytes >= setup_.batch_bytes()) submit_batch();
}

void PairStream::finish() {
  submit_batch();
  window_.drain();
}

void PairStream::submit_batch() {
  if (batch_.hits.empty()) return;
  const auto batch = std::make_shared<Batch>(std::exchange(batch_, {.targets = {setup_.encoding, database_}}));
  const std::size_t count = batch->queries.size();
  const auto task_of = [&](const auto& kernel) {
    return kernel(setup_.model(), std::move(batch->query_codes), std::move(batch->queries), batch->targets.take_codes(),
                  batch->targets.take_stretches());
  };
  if (setup_.options.score_only) {
    window_.submit(task_of(kernels::score_pairs), batch->size, [this, batch](const std::vector<std::int32_t>& scores) {
      deliver(*batch, [&, next = std::size_t{0}]() mutable { return Alignment{.score = scores.at(next++)}; });
    });
  } else {
    window_.submit(task_of(kernels::trace_pairs), batch->size,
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
