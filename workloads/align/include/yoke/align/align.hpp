#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string_view>
#include <vector>

#include "yoke/align/alignment.hpp"
#include "yoke/align/scoring.hpp"
#include "yoke/align/sequence.hpp"
#include "yoke/pool.hpp"

namespace yoke::align {

/// Adds the kernels that a device needs for an `Aligner`.
void register_kernels(Registry& registry);

struct Progress {
  double cells = 0;                ///< Of the score matrices finished so far.
  std::optional<double> fraction;  ///< Of the whole job; an estimate, and empty if the input's size is unknown.
};

struct Options {
  Scoring scoring;
  Mode mode = Mode::local;
  /// Also tries each query's reverse complement, and reports the better strand; the forward one if they tie.
  bool both_strands = false;
  bool score_only = false;
  /// Lets a server's clients use one resident copy of the same `Database`. It trusts whichever came first.
  bool share_targets = false;
  /// Called now and then, on the thread that started the job.
  std::function<void(const Progress&)> on_progress;
  /// Makes a job cancel its tasks and throw `Cancelled`.
  std::stop_token stop;
};

struct Setup;

/// Aligns exactly, on a device or a pool. Results don't depend on the devices, or their threads, policy or memory.
///
/// Each call cuts its job into tasks, waits for them, and may be made from many threads at once. A letter that the
/// scoring doesn't know throws `BadInput`.
class Aligner {
 public:
  /// Throws `InvalidArgument` if the scoring is out of range, or for both strands of a protein.
  Aligner(Pool devices, Options options);

  Alignment align(std::string_view query, std::string_view target) const;

  /// Record i against record i, streamed and in order. Throws `BadInput` if one source ends before the other.
  void align_pairs(SequenceSource& queries, SequenceSource& targets, const HitSink& sink) const;

  /// On the query's forward strand. It must fit the device's memory.
  ScoreMatrix score_matrix(std::string_view query, std::string_view target) const;

 private:
  friend class Database;

  std::shared_ptr<const Setup> setup_;
};

class Targets;

/// Targets that are read once and then aligned with any number of queries.
///
/// They stay resident on the device if they take at most half of its memory and leave room to work, and otherwise pass
/// through it in pieces. The host keeps a large database in a temporary file.
class Database {
 public:
  Database(const Aligner& aligner, SequenceSource& targets);

  std::size_t size() const;
  /// Without qualities.
  std::shared_ptr<const Sequence> at(std::size_t index) const;
  bool resident() const;

  /// Every query against every target, in the order of the queries and then of the targets.
  void align_all(SequenceSource& queries, const HitSink& sink) const;

  /// Each query's `top` best targets, best first; of equal scores, the earlier target first.
  void search(SequenceSource& queries, std::size_t top, const HitSink& sink) const;

 private:
  std::shared_ptr<const Setup> setup_;
  std::shared_ptr<const Targets> targets_;
};

}  // namespace yoke::align
