#include "jobs/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "yoke/control.hpp"

namespace yoke::align {
namespace {

using files::Checksum;

Checksum checksum_of_record(const Sequence& record, Checksum earlier = 0) {
  for (const std::string* text : {&record.name, &record.description, &record.letters})
    earlier = files::checksum_of({text->c_str(), text->size() + 1}, earlier);
  return earlier;
}

Checksum checksum_of_records(const Sequence& query, const Sequence* target) {
  return checksum_of_record(query, target ? checksum_of_record(*target) : 0);
}

HitJournal::Identity identity_of(const Setup& setup, const Targets* database, const std::string& job) {
  const Options& options = setup.options;
  const Scoring& scoring = options.scoring;
  std::string text = fmt::format(
      "{} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {}", job, static_cast<int>(scoring.substitution.alphabet()),
      scoring.substitution.scale(), scoring.gap_open, scoring.gap_extend, scoring.counts_end_gaps,
      static_cast<int>(options.mode), uses_both_strands(options, database == nullptr), options.score_only, options.hits,
      options.ties, options.circular, static_cast<int>(options.translate), options.genetic_code, options.mapping,
      options.significance);
  const Cutoffs& cutoffs = options.cutoffs;
  for (const std::optional<double>& cutoff :
       {cutoffs.e_value, cutoffs.min_score, cutoffs.min_identity, cutoffs.min_coverage})
    text += cutoff ? fmt::format(" {}", *cutoff) : " -";
  const kernels::Model model = setup.encoding.model(all_ambiguities.back());
  HitJournal::Identity identity{files::checksum_of(files::chars_of(model.scores), files::checksum_of(text))};
  for (std::size_t index = 0; database != nullptr && index < database->size(); ++index)
    identity.targets = checksum_of_record(*database->at(index), identity.targets);
  return identity;
}

std::shared_ptr<const Sequence> next_record(SequenceSource* source) {
  std::optional<Sequence> record = source ? source->next() : std::nullopt;
  return record ? std::make_shared<const Sequence>(*std::move(record)) : nullptr;
}

/// Returns whether the CIGAR, if there is one, has known operations that cover the alignment's two ranges exactly.
bool cigar_covers_ranges(const Alignment& found) {
  std::uint64_t in_query = 0;
  std::uint64_t in_target = 0;
  for (const auto& [edit, length] : found.cigar) {
    const bool is_pair = edit == Edit::match || edit == Edit::mismatch;
    if (length == 0 || (!is_pair && edit != Edit::insertion && edit != Edit::deletion)) return false;
    in_query += edit == Edit::deletion ? 0 : length;
    in_target += edit == Edit::insertion ? 0 : length;
  }
  return found.cigar.empty() ||
         (in_query * (found.query_frame == 0 ? 1 : 3) == found.query_end - found.query_begin &&
          in_target * (found.target_frame == 0 ? 1 : 3) == found.target_end - found.target_begin);
}

/// Returns whether a job with these options can have found the hit. The writers rely on that.
bool is_possible(const Hit& hit, const Options& options) {
  const Alignment& found = hit.alignment;
  const std::size_t target_length = hit.target->letters.size();
  return (found.strand == Strand::forward || found.strand == Strand::reverse) &&
         (found.score_scale == 1 || found.score_scale == options.scoring.substitution.scale()) &&
         (found.genetic_code == 1 || found.genetic_code == options.genetic_code) &&
         std::abs(found.query_frame) <= (translates_query(options.translate) ? 3 : 0) &&
         std::abs(found.target_frame) <= (translates_target(options.translate) ? 3 : 0) &&
         found.query_begin <= found.query_end && found.query_end <= hit.query->letters.size() &&
         found.target_begin <= std::min<std::size_t>(found.target_end, target_length) &&
         found.target_end <= (options.circular ? 2 : 1) * target_length && cigar_covers_ranges(found);
}

}  // namespace

Checkpoint::Checkpoint(const Setup& setup, const Inputs& inputs, const std::string& job, const HitSink& sink)
    : setup_(setup) {
  const std::string& path = setup.options.checkpoint;
  if (path.empty()) return;
  journal_.emplace(path, identity_of(setup, inputs.database, job),
                   [&](Checksum records, std::span<Hit> hits) { replay(inputs, records, hits, sink); });
  if (completed_ > 0) setup.note(fmt::format("going on from the checkpoint in {}, after {} queries", path, completed_));
}

Checkpoint::~Checkpoint() {
  if (!journal_ || std::uncaught_exceptions() == exceptions_at_start_) return;
  try {
    write();
    if (journal_) setup_.note(fmt::format("the checkpoint holds {} quer{}", completed_, completed_ == 1 ? "y" : "ies"));
  } catch (...) {
    // The caller needs the error that has ended the job, and not this one.
  }
}

void Checkpoint::replay(const Inputs& inputs, Checksum records, std::span<Hit> hits, const HitSink& sink) {
  Control{setup_.options.stop}.check();
  const std::shared_ptr<const Sequence> query = next_record(&inputs.queries);
  const std::shared_ptr<const Sequence> partner = next_record(inputs.targets);
  const auto is_known = [&](const Hit& hit) {
    return hit.target_index == HitJournal::no_target || !inputs.database || hit.target_index < inputs.database->size();
  };
  if (!query || checksum_of_records(*query, partner.get()) != records || !std::ranges::all_of(hits, is_known)) {
    throw ForeignCheckpoint(
        fmt::format("{} is the checkpoint of a job whose record {} differs; name another file, or add --overwrite",
                    setup_.options.checkpoint, completed_ + 1));
  }
  for (Hit& hit : hits) {
    hit.query = query;
    hit.query_index = completed_;
    if (hit.target_index == HitJournal::no_target) {
      hit.target = std::make_shared<const Sequence>();
      hit.target_index = 0;
    } else {
      hit.target = inputs.database ? inputs.database->at(hit.target_index) : partner;
    }
    if (!is_possible(hit, setup_.options)) {
      throw BadInput(fmt::format("{} is damaged at query {}; name another file, or add --overwrite",
                                 setup_.options.checkpoint, completed_ + 1));
    }
    sink(std::move(hit));
  }
  ++completed_;
}

std::size_t Checkpoint::add_query(const Sequence& query, const Sequence* target) {
  if (!journal_) return completed_++;
  unfinished_.push_back(checksum_of_records(query, target));
  return queries() - 1;
}

void Checkpoint::add_hit(const Hit& hit) {
  complete_before(hit.query_index);
  if (journal_) journal_->add(hit);
}

void Checkpoint::complete_before(std::size_t index) {
  if (!journal_ || index <= completed_) return;
  for (; completed_ < index; ++completed_, unfinished_.pop_front()) journal_->end_query(unfinished_.front());
  if (Clock::now() - last_write_ > std::chrono::milliseconds(20)) write();
}

void Checkpoint::write() try {
  if (journal_) journal_->write();
  last_write_ = Clock::now();
} catch (const IoError& error) {
  // The hits matter more than their checkpoint.
  setup_.note(fmt::format("{}; going on without a checkpoint", error.what()));
  journal_.reset();
  completed_ += std::exchange(unfinished_, {}).size();
}

}  // namespace yoke::align
