#pragma once

// Exact pairwise sequence alignment: single pairs, streams of pairs, and searches of a database.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "yoke/align/alignment.hpp"
#include "yoke/align/scoring.hpp"
#include "yoke/align/sequence.hpp"
#include "yoke/align/summary.hpp"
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

/// The limits that a hit must meet to be reported. Each is optional.
struct Cutoffs {
  /// The highest E-value. Where the mode or the scoring has no statistics, the E-value is that of the alignment's best
  /// stretch under the default scoring.
  std::optional<double> e_value;
  std::optional<double> min_score;     ///< In points, whatever the scoring's scale.
  std::optional<double> min_identity;  ///< In percent, as in `HitSummary`.
  std::optional<double> min_coverage;  ///< In percent of the query.

  bool any() const { return e_value || min_score || min_identity || min_coverage; }
};

/// The value of `Options::hits` that sets no limit.
inline constexpr std::size_t all_hits = SIZE_MAX;

/// What an `Aligner` computes, and how its jobs are monitored and stopped.
struct Options {
  Scoring scoring;
  Mode mode = Mode::local;
  /// Whether to try each query's reverse complement too, and report the better strand. The forward strand wins a tie.
  ///
  /// By default, a `Database` of nucleotides does so in local and infix mode, and translation takes all six frames.
  std::optional<bool> both_strands;
  /// Skips the traceback, so that each `Alignment` has only its score and strand.
  bool score_only = false;
  /// Lets clients of one server share a single resident copy of the same `Database`. The copy is found by a hash of the
  /// targets and is not verified, so each client trusts the client that uploaded it.
  bool share_targets = false;
  /// Called periodically while a job runs, on the thread that started the job.
  std::function<void(const Progress&)> on_progress;
  /// When a stop is requested, running jobs cancel their tasks and throw `Cancelled`.
  std::stop_token stop;

  Cutoffs cutoffs;
  /// The most alignments to report for each pair, best first. More than one need local or infix mode.
  ///
  /// Each further hit is the best alignment within a part of the target, or within a part of the query, that no better
  /// hit covers. `all_hits` without a cut-off stops at `significant_e_value`.
  std::size_t hits = 1;
  /// Makes a search also report the targets that tie with the last of its `top`.
  bool ties = false;
  /// Lets an alignment run from a target's end on to its start. It needs local or infix mode.
  bool circular = false;
  Translate translate = Translate::none;
  /// The number of NCBI's table for `translate`.
  int genetic_code = 1;
  /// Treats the queries as reads to place, as SAM, BAM and PAF need it.
  ///
  /// Hits get a `mapping_quality`, and the cut-off for E-values is `significant_e_value` unless one is given. A query
  /// that is left without a hit gets one with an empty target and an empty alignment.
  bool mapping = false;
  /// Whether hits get a `significance`. With `score_only`, proteins that may be significant need a traceback for it.
  bool significance = true;
  /// Called on the thread that starts a job or builds a `Database`.
  NoteSink on_note;
  /// A file in which a job records its hits, query by query. If the file is there, the job delivers those hits again
  /// and goes on with the next query. It throws `ForeignCheckpoint` if the file is of other inputs or options.
  std::string checkpoint;
};

/// The error for an `Options::checkpoint` that another job has written.
class YOKE_API ForeignCheckpoint : public BadInput {
 public:
  using BadInput::BadInput;
};

/// Returns the options that follow from a user's choices: the scoring, the mode, the strands and the translation.
///
/// Every front end takes its defaults from here. It throws as `choose_scoring` does.
YOKE_API Options choose_options(const ScoringChoice& choice, std::optional<Mode> mode, const SampledSource& queries,
                                const SampledSource& targets);

/// Whether a job tries the reverse strand, which `Options::both_strands` may leave to the default.
YOKE_API bool uses_both_strands(const Options& options, bool in_pairs);

struct Setup;

/// Computes optimal alignments on a device or a pool of devices.
///
/// Results do not depend on the devices, or on their thread counts, scheduling policies or memory. Each call splits its
/// work into tasks and blocks until they complete. Many threads may use one `Aligner` at once.
///
/// Every call throws `BadInput` if a sequence has a letter that the scoring does not accept.
class YOKE_API Aligner {
 public:
  /// Throws `InvalidArgument` if the scoring is out of range, or if the options contradict each other.
  Aligner(Pool devices, Options options);

  /// Returns the best alignment, or an empty one if that misses a cut-off.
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
  /// Returns the targets as a source. Messages name it as they did the source that the database was read from.
  std::unique_ptr<SequenceSource> records() const;
  /// Whether the targets are kept in the devices' memory between tasks.
  bool resident() const;

  /// Aligns every query with every target. Hits come in the order of the queries, and then of the targets.
  void align_all(SequenceSource& queries, const HitSink& sink) const;
  /// Aligns each record of the database with each later one, or under `Options::mapping` with each other one.
  void align_all(const HitSink& sink) const;

  /// Reports the `top` best targets of each query among those that meet the cut-offs, best first. Targets with equal
  /// scores keep their input order.
  ///
  /// Throws `InvalidArgument` if `top` is 0.
  void search(SequenceSource& queries, std::size_t top, const HitSink& sink) const;
  /// Searches the database with each of its own records, which does not find itself.
  void search(std::size_t top, const HitSink& sink) const;

 private:
  std::shared_ptr<const Setup> setup_;
  std::shared_ptr<const Targets> targets_;
};

}  // namespace yoke::align
