// Implements the public classes `Aligner` and `Database`. Each job feeds a `HitPipeline` with pairs, or with the
// results of a `scan`.

#include <fmt/format.h>

#include "jobs/checked_source.hpp"
#include "jobs/hit_pipeline.hpp"
#include "jobs/scan.hpp"
#include "yoke/align/align.hpp"

namespace yoke::align {
namespace {

/// Presents a database's targets as a source.
class TargetSource final : public SequenceSource {
 public:
  explicit TargetSource(std::shared_ptr<const Targets> targets) : targets_(std::move(targets)) {}

  std::optional<Sequence> next() override {
    if (taken_ == targets_->size()) return std::nullopt;
    return *targets_->at(taken_++);
  }
  std::string origin() const override { return targets_->origin(); }
  std::optional<double> fraction_read() const override {
    return targets_->size() == 0 ? 1 : static_cast<double>(taken_) / static_cast<double>(targets_->size());
  }

 private:
  std::shared_ptr<const Targets> targets_;
  std::size_t taken_ = 0;
};

/// Reports each query as unmapped, for a job with `Options::mapping` in which no query has a target.
void report_unmapped(const Setup& setup, SequenceSource& queries, const HitSink& sink) {
  CheckedSource records(queries, setup.encoding, Side::query);
  const auto no_target = std::make_shared<const Sequence>();
  for (std::size_t index = 0; const auto query = records.next(); ++index) {
    sink({query, no_target, index});
  }
}

void align_with_database(const Setup& setup, const Targets& targets, SequenceSource& queries, Pairing pairing,
                         std::optional<std::size_t> top, const HitSink& sink) {
  if (top == 0) throw InvalidArgument("a search must keep at least one target for each query");
  if (setup.options.mapping) {
    // A read's mapping needs all of its places, the earlier records among them.
    if (pairing == Pairing::later_records) pairing = Pairing::other_records;
    if (targets.size() <= (pairing == Pairing::all ? 0 : 1)) return report_unmapped(setup, queries, sink);
  }
  ProgressTracker progress(setup.options, &queries);
  KnownPlaces places;
  Checkpoint checkpoint(setup, {queries, &targets, nullptr},
                        fmt::format("{} {}", static_cast<int>(pairing), top.value_or(0)), sink);
  const JobContext job{setup, &targets, setup.frames(false), progress, places, checkpoint};
  HitPipeline hits(job, top, sink);
  if (gains_by_scan(job, pairing, hits)) {
    scan(job, queries, pairing, hits);
  } else {
    CheckedSource records(queries, setup.encoding, Side::query);
    while (const auto query = records.next()) {
      const std::size_t index = checkpoint.add_query(*query, nullptr);
      for (std::size_t target = 0; target < targets.size(); ++target) {
        if (are_paired(pairing, index, target)) hits.add_pair({query, targets.at(target), index, target});
      }
      hits.catch_up_before(index + 1);
    }
  }
  hits.finish();
}

}  // namespace

Aligner::Aligner(Pool devices, Options options)
    : setup_(std::make_shared<Setup>(std::move(devices), std::move(options))) {}

Alignment Aligner::align(std::string_view query, std::string_view target) const {
  std::optional<Alignment> best;
  align_pairs(*list_sequences({{"1", std::string(query)}}, "the query"),
              *list_sequences({{"1", std::string(target)}}, "the target"), [&](Hit hit) {
                if (!best) best = std::move(hit.alignment);
              });
  return best.value_or(Alignment());
}

void Aligner::align_pairs(SequenceSource& queries, SequenceSource& targets, const HitSink& sink) const {
  CheckedSource query_records(queries, setup_->encoding, Side::query);
  CheckedSource target_records(targets, setup_->encoding, Side::target);
  ProgressTracker progress(setup_->options, &queries);
  KnownPlaces places;
  Checkpoint checkpoint(*setup_, {queries, nullptr, &targets}, "pairs", sink);
  const JobContext job{*setup_, nullptr, setup_->frames(true), progress, places, checkpoint};
  HitPipeline hits(job, std::nullopt, sink);
  for (std::size_t index = checkpoint.queries();; ++index) {
    Hit hit{query_records.next(), target_records.next(), index, index};
    if (!hit.query && !hit.target) break;
    if (!hit.query || !hit.target) {
      throw BadInput(fmt::format("{} ends after {} record{}, but {} goes on with {}; pairs need equally many of each",
                                 (hit.query ? targets : queries).origin(), index, index == 1 ? "" : "s",
                                 (hit.query ? queries : targets).origin(), (hit.query ? hit.query : hit.target)->name));
    }
    checkpoint.add_query(*hit.query, hit.target.get());
    hits.add_pair(std::move(hit));
    hits.catch_up_before(index + 1);
  }
  hits.finish();
}

ScoreMatrix Aligner::score_matrix(std::string_view query, std::string_view target) const {
  const Encoding& encoding = setup_->encoding;
  const Options& options = setup_->options;
  if (options.translate != Translate::none || options.circular || options.scoring.substitution.scale() != 1) {
    throw InvalidArgument("a score matrix needs whole scores, and sequences that are neither translated nor circular");
  }
  encoding.check({"1", std::string(query)}, Side::query, "the query");
  const Sequence target_record{"1", std::string(target)};
  encoding.check(target_record, Side::target, "the target");
  std::vector<kernels::Code> query_codes;
  std::vector queries{encoding.append(query, Side::query, 1, query_codes)};
  TargetArguments target_arguments(encoding, nullptr);
  target_arguments.add(target_arguments.locate(0, &target_record, setup_->whole_region(0, target.size()).target, 1));

  ProgressTracker progress(setup_->options, nullptr);
  TaskWindow window(*setup_, progress);
  std::vector<std::int32_t> cells;
  window.submit(
      kernels::score_matrix, {encoding, std::move(query_codes), std::move(queries), std::move(target_arguments)}, {},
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

std::unique_ptr<SequenceSource> Database::records() const { return std::make_unique<TargetSource>(targets_); }

void Database::align_all(SequenceSource& queries, const HitSink& sink) const {
  align_with_database(*setup_, *targets_, queries, Pairing::all, std::nullopt, sink);
}

void Database::align_all(const HitSink& sink) const {
  align_with_database(*setup_, *targets_, *records(), Pairing::later_records, std::nullopt, sink);
}

void Database::search(SequenceSource& queries, std::size_t top, const HitSink& sink) const {
  align_with_database(*setup_, *targets_, queries, Pairing::all, top, sink);
}

void Database::search(std::size_t top, const HitSink& sink) const {
  align_with_database(*setup_, *targets_, *records(), Pairing::other_records, top, sink);
}

}  // namespace yoke::align
