// Implements the public classes `Aligner` and `Database`. Each job runs as a `PairStream` or as a `scan`.

#include <fmt/format.h>

#include "jobs/pair_stream.hpp"
#include "jobs/scan.hpp"
#include "yoke/align/align.hpp"

namespace yoke::align {
namespace {

/// Reads the next sequence and checks its letters. Returns null at the end of the source.
std::shared_ptr<const Sequence> next_checked(SequenceSource& source, const std::string& origin, const Setup& setup) {
  std::optional<Sequence> sequence = source.next();
  if (!sequence) return nullptr;
  setup.encoding.check(*sequence, origin);
  return std::make_shared<Sequence>(std::move(*sequence));
}

}  // namespace

Aligner::Aligner(Pool devices, Options options)
    : setup_(std::make_shared<Setup>(std::move(devices), std::move(options))) {}

Alignment Aligner::align(std::string_view query, std::string_view target) const {
  Alignment alignment;
  align_pairs(*list_sequences({{"1", std::string(query)}}, "the query"),
              *list_sequences({{"1", std::string(target)}}, "the target"),
              [&](Hit hit) { alignment = std::move(hit.alignment); });
  return alignment;
}

void Aligner::align_pairs(SequenceSource& queries, SequenceSource& targets, const HitSink& sink) const {
  const std::string query_origin = queries.origin();
  const std::string target_origin = targets.origin();
  ProgressTracker progress(setup_->options, &queries);
  PairStream pairs(*setup_, nullptr, progress, sink);
  for (std::size_t index = 0;; ++index) {
    Hit hit{next_checked(queries, query_origin, *setup_), next_checked(targets, target_origin, *setup_), index, index};
    if (!hit.query && !hit.target) break;
    if (!hit.query || !hit.target) {
      throw BadInput(fmt::format("{} ends after {} record{}, but {} goes on with {}; pairs need equally many of each",
                                 hit.query ? target_origin : query_origin, index, index == 1 ? "" : "s",
                                 hit.query ? query_origin : target_origin, (hit.query ? hit.query : hit.target)->name));
    }
    pairs.add(std::move(hit), setup_->strands());
  }
  pairs.finish();
}

ScoreMatrix Aligner::score_matrix(std::string_view query, std::string_view target) const {
  const Encoding& encoding = setup_->encoding;
  encoding.check({"1", std::string(query)}, "the query");
  const Sequence target_record{"1", std::string(target)};
  encoding.check(target_record, "the target");
  std::vector<kernels::Code> query_codes;
  std::vector queries{encoding.append_query(query, Strand::forward, query_codes)};
  TargetArguments target_arguments(encoding, nullptr);
  target_arguments.add(0, &target_record);

  ProgressTracker progress(setup_->options, nullptr);
  TaskWindow window(*setup_, progress);
  std::vector<std::int32_t> cells;
  window.submit(
      kernels::score_matrix, {std::move(query_codes), std::move(queries), std::move(target_arguments)}, {},
      [] { return "the score matrix"; }, [&](std::vector<std::int32_t> result) { cells = std::move(result); });
  window.drain();
  return {query.size() + 1, target.size() + 1, std::move(cells)};
}

Database::Database(const Aligner& aligner, SequenceSource& targets)
    : setup_(aligner.setup_), targets_(std::make_shared<Targets>(*setup_, targets)) {}

std::size_t Database::size() const { return targets_->size(); }

std::shared_ptr<const Sequence> Database::at(std::size_t index) const {
  if (index >= size()) throw InvalidArgument(fmt::format("a database of {} targets has no target {}", size(), index));
  return targets_->at(index);
}

bool Database::resident() const { return targets_->resident().has_value(); }

void Database::align_all(SequenceSource& queries, const HitSink& sink) const {
  if (setup_->options.score_only) return scan(*setup_, *targets_, queries, std::nullopt, sink);

  const std::string origin = queries.origin();
  ProgressTracker progress(setup_->options, &queries);
  PairStream pairs(*setup_, targets_.get(), progress, sink);
  for (std::size_t index = 0; const auto query = next_checked(queries, origin, *setup_); ++index) {
    for (std::size_t target = 0; target < size(); ++target) {
      pairs.add({query, targets_->at(target), index, target}, setup_->strands());
    }
  }
  pairs.finish();
}

void Database::search(SequenceSource& queries, std::size_t top, const HitSink& sink) const {
  if (top == 0) throw InvalidArgument("a search must keep at least one target for each query");
  scan(*setup_, *targets_, queries, top, sink);
}

}  // namespace yoke::align
