#pragma once

#include <chrono>
#include <deque>
#include <exception>
#include <optional>

#include "io/hit_journal.hpp"
#include "jobs/targets.hpp"

namespace yoke::align {

/// Numbers a job's queries, and keeps the hits of the completed ones in `Options::checkpoint`, if there is one.
class Checkpoint {
 public:
  /// What a job reads. It has either a database or, if it aligns pairs, a source of targets.
  struct Inputs {
    SequenceSource& queries;
    const Targets* database;
    SequenceSource* targets;
  };

  /// Passes the hits that the file holds to `sink`, and takes their records from the sources. `job` names whatever
  /// decides the hits apart from the options and the inputs.
  Checkpoint(const Setup& setup, const Inputs& inputs, const std::string& job, const HitSink& sink);
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  /// If an exception is ending the job, this writes the completed queries and says how many there are.
  ~Checkpoint();

  /// Returns the index of the query that has just been read. `target` is its partner in a job of pairs, or else null.
  std::size_t add_query(const Sequence& query, const Sequence* target);
  /// Returns the number of queries read so far.
  std::size_t queries() const { return completed_ + unfinished_.size(); }
  void add_hit(const Hit& hit);
  /// Records that all hits of the queries before `index` have been added.
  void complete_before(std::size_t index);
  /// Returns whether no query has been completed for a while, so that the job should finish those that it can.
  bool is_behind() const { return journal_ && Clock::now() - last_write_ > std::chrono::seconds(2); }
  void write();

 private:
  using Clock = std::chrono::steady_clock;

  void replay(const Inputs& inputs, files::Checksum records, std::span<Hit> hits, const HitSink& sink);

  const Setup& setup_;
  std::optional<HitJournal> journal_;
  std::size_t completed_ = 0;
  std::deque<files::Checksum> unfinished_;  // of the records of the queries from `completed_` on
  Clock::time_point last_write_ = Clock::now();
  int exceptions_at_start_ = std::uncaught_exceptions();
};

}  // namespace yoke::align
