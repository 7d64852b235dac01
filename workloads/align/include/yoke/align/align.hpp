#pragma once

// Exact pairwise sequence alignment: single pairs, streams of pairs, and searches of a database.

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
#include "yoke/export.h"
#include "yoke/pool.hpp"

namespace yoke::align {

/// Adds the alignment kernels to `registry`. Every device that an `Aligner` uses must have them.
YOKE_API void register_kernels(Registry& registry);

/// How far a job has got. A job is one call on an `Aligner` or a `Database`.
struct Progress {
  /// The number of score matrix cells computed so far.
  double cells = 0;
  /// An estimate of the finished part of the job, from 0 to 1. It is empty if the size of the input is unknown.
  std::optional<double> fraction;
};

/// What an `Aligner` computes, and how its jobs are monitored and stopped.
struct Options {
  Scoring scoring;
  Mode mode = Mode::local;
  /// Also aligns each query's reverse complement, and reports the better strand. The forward strand wins a tie.
  bool both_strands = false;
  /// Skips the traceback, so that each `Alignment` has only its score and strand.
  bool score_only = false;
  /// Lets clients of one server share a single resident copy of the same `Database`. The copy is found by a hash of the
  /// targets and is not verified, so each client trusts the client that uploaded it.
  bool share_targets = false;
  /// Called periodically while a job runs, on the thread that started the job.
  std::function<void(const Progress&)> on_progress;
  /// When a stop is requested, running jobs cancel their tasks and throw `Cancelled`.
  std::stop_token stop;
};

struct Setup;

/// Computes optimal alignments on a device or a pool of devices.
///
/// Results do not depend on the devices, or on their thread counts, scheduling policies or memory. Each call splits its
/// work into tasks and blocks until they complete. Many threads may use one `Aligner` at once.
///
/// Every call throws `BadInput` if a sequence has a letter that the scoring does not accept.
class YOKE_API Aligner {
 public:
  /// Throws `InvalidArgument` if the scoring is out of range, or if `both_strands` is set with a protein scoring.
  Aligner(Pool devices, Options options);

  Alignment align(std::string_view query, std::string_view target) const;

  /// Aligns the i-th query with the i-th target, and passes the hits to `sink` in input order.
  ///
  /// The sources are streamed, so they need not fit in memory. Throws `BadInput` if one ends before the other.
  void align_pairs(SequenceSource& queries, SequenceSource& targets, const HitSink& sink) const;

  /// Returns the whole score matrix for the query's forward strand. The matrix must fit in the device's memory.
  ScoreMatrix score_matrix(std::string_view query, std::string_view target) const;

 private:
  friend class Database;

  std::shared_ptr<const Setup> setup_;
};

class Targets;

/// A set of target sequences that is read once and then aligned with any number of queries.
///
/// The targets stay resident on the device if they take at most half of its memory and leave enough for the tasks.
/// Otherwise each task carries the targets that it needs. On the host, a large database is kept in a temporary file.
class YOKE_API Database {
 public:
  /// Reads all of `targets`. The database uses the devices and options of `aligner`, and may outlive it.
  Database(const Aligner& aligner, SequenceSource& targets);

  std::size_t size() const;
  /// Returns the target at `index`, without its FASTQ quality. Throws `InvalidArgument` if there is no such target.
  std::shared_ptr<const Sequence> at(std::size_t index) const;
  /// Whether the targets are kept in the devices' memory between tasks.
  bool resident() const;

  /// Aligns every query with every target. Hits come in the order of the queries, and then of the targets.
  void align_all(SequenceSource& queries, const HitSink& sink) const;

  /// Reports the `top` best targets of each query, best first. Targets with equal scores keep their input order.
  ///
  /// Throws `InvalidArgument` if `top` is 0.
  void search(SequenceSource& queries, std::size_t top, const HitSink& sink) const;

 private:
  std::shared_ptr<const Setup> setup_;
  std::shared_ptr<const Targets> targets_;
};

}  // namespace yoke::align
