// `yoke align`: reads one or two files of sequences, aligns them on the chosen devices, and writes the hits.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <malloc.h>

#include <filesystem>
#include <iostream>

#include "align/flags.hpp"
#include "commands.hpp"
#include "support/flags.hpp"
#include "support/progress_bar.hpp"
#include "support/signals.hpp"
#include "yoke/align/align.hpp"

namespace yoke::cli {
namespace {

using align::SampledSource;

/// One run of `yoke align`. The constructor opens all files, so that a bad path is reported before any work is done.
class AlignRun {
 public:
  AlignRun(const AlignFlags& flags, OpenDevices& devices)
      : flags_(flags),
        bar_(!flags.quiet),
        devices_(devices),
        output_(flags.output,
                flags.score_matrix_path.empty() ? OutputFile::Errors::at_once : OutputFile::Errors::at_commit),
        queries_(align::read_sequences(flags.queries)),
        own_targets_(flags.targets ? std::make_unique<SampledSource>(align::read_sequences(*flags.targets)) : nullptr),
        targets_(own_targets_ ? *own_targets_ : queries_),
        options_(with_usage_errors([this] { return choose_options(); })),
        aligner_(with_usage_errors([this] { return align::Aligner(devices_.pool(), options_); })) {
    if (flags.chosen_format() == align::Format::bam && output_.is_terminal()) {
      throw UsageError("BAM is binary; name a file with -o, or use a pipe");
    }
    if (asks_for_significance() && !has_statistics(options_)) {
      throw UsageError("bit scores and E-values need local mode and a scoring whose statistics BLAST publishes");
    }
    // A bad column is reported before the targets are read.
    if (!flags.columns.empty())
      with_usage_errors([this] { return align::make_writer(writer_options(), [](std::string_view) {}); });
    if (!flags.score_matrix_path.empty())
      score_matrix_file_.emplace(flags.score_matrix_path, OutputFile::Errors::at_commit);
  }

  void run() {
    print_settings();
    if (score_matrix_file_) write_score_matrix();
    if (flags_.overwrites && std::filesystem::is_regular_file(flags_.checkpoint))
      std::filesystem::remove(flags_.checkpoint);
    try {
      write_hits();
    } catch (const align::ForeignCheckpoint& error) {
      throw UsageError(error.what());
    }
    devices_.finish({&output_, score_matrix_file_ ? &*score_matrix_file_ : nullptr});
    bar_.clear();
    say(fmt::format("{} alignment{}, {:.3g} cells in {:.2f} s: {}", hits_, hits_ == 1 ? "" : "s", cells_,
                    bar_.elapsed_seconds(), rate()));
  }

 private:
  align::Options choose_options() {
    align::ScoringChoice choice = flags_.scoring;
    if (!flags_.quiet) choice.on_note = [this](const std::string& text) { note(text); };
    align::Options options = align::choose_options(choice, flags_.mode, queries_, targets_);
    if (flags_.both_strands) options.both_strands = flags_.both_strands;
    // The hit must be the one that the matrix shows.
    if (!flags_.score_matrix_path.empty()) options.both_strands = false;
    options.score_only = flags_.score_only;
    options.share_targets = flags_.share_targets;
    options.checkpoint = flags_.checkpoint;
    options.cutoffs = flags_.cutoffs;
    options.hits = flags_.hits;
    options.ties = flags_.ties;
    options.circular = flags_.circular;
    options.genetic_code = flags_.scoring.genetic_code;
    options.mapping = flags_.maps_queries();
    const align::Format format = flags_.chosen_format();
    options.significance = asks_for_significance() || adds_significance() || format == align::Format::blast6 ||
                           format == align::Format::pretty;
    options.on_progress = [this](const align::Progress& progress) {
      throw_if_signalled();
      cells_ = progress.cells;
      if (bar_.due()) bar_.draw(progress.fraction, rate());
    };
    return options;
  }

  align::WriterOptions writer_options() const {
    return {.format = flags_.chosen_format(),
            .scoring = options_.scoring,
            .score_only = flags_.score_only,
            .with_significance = flags_.significance || (adds_significance() && has_statistics(options_)),
            .unbuffered = output_.is_terminal(),
            .columns = flags_.columns,
            .with_frame = options_.translate != align::Translate::none,
            .circular = flags_.circular,
            .max_mapped_e_value = flags_.cutoffs.e_value.value_or(align::significant_e_value)};
  }

  bool asks_for_significance() const {
    return flags_.significance || std::ranges::any_of(flags_.columns, [](const std::string& name) {
             return name == "bit_score" || name == "e_value";
           });
  }
  /// Whether the job is a search, whose default columns include the statistics wherever there are any.
  bool adds_significance() const {
    return (flags_.top > 0 || flags_.cutoffs.e_value || flags_.hits > 1) && !flags_.score_only &&
           flags_.columns.empty() && flags_.chosen_format() == align::Format::tsv;
  }
  static bool has_statistics(const align::Options& options) {
    return options.mode == align::Mode::local && align::published_statistics(options.scoring);
  }
  std::string rate() const { return fmt::format("{:.1f} G cells/s", cells_ / 1e9 / bar_.elapsed_seconds()); }

  void say(const std::string& message) const {
    if (!flags_.quiet) std::cerr << "yoke align: " + message + '\n';
  }

  void note(const std::string& text) {
    bar_.clear();
    say("note: " + text);
  }

  void print_settings() {
    std::vector<std::string> devices;
    for (const Device& device : devices_.pool().devices()) {
      const DeviceInfo info = device.info();
      devices.push_back(fmt::format("{} with {} thread{}", info.name, info.threads, info.threads == 1 ? "" : "s"));
    }
    constexpr std::size_t max_named = 8;
    if (devices.size() > max_named) {
      devices[max_named - 1] = fmt::format("and {} more devices", devices.size() - max_named + 1);
      devices.resize(max_named);
    }
    say(fmt::format("{}; on {}", flags_.describe(options_), fmt::join(devices, ", ")));
    if (adds_significance() && options_.mode != align::Mode::local) note("there are no E-values outside local mode");
    if (flags_.chosen_format() == align::Format::blast6 && options_.mode == align::Mode::semiglobal &&
        !options_.scoring.counts_end_gaps && flags_.columns.empty()) {
      note("identity is that of the overlap, however short; add --columns query_coverage, or use --preset needle");
    }
    for (const SampledSource* source : {&queries_, own_targets_.get()}) {
      if (source != nullptr && source->sample().empty()) note(fmt::format("{} holds no sequences", source->origin()));
    }
  }

  void write_score_matrix() {
    for (const SampledSource* source : {&queries_, &targets_}) {
      if (source->sample().size() == 1) continue;
      throw BadInput(fmt::format("--score-matrix is for one pair, but {} holds {}", source->origin(),
                                 source->sample().empty() ? "no sequence" : "several sequences"));
    }
    const std::span queries = queries_.sample();
    const std::span targets = targets_.sample();
    align::write_npy(with_usage_errors([&] { return aligner_.score_matrix(queries[0].letters, targets[0].letters); }),
                     score_matrix_file_->sink());
  }

  void write_hits() {
    const align::Format format = flags_.chosen_format();
    align::WriterOptions settings = writer_options();

    // A SAM header lists all targets, so for SAM and BAM even --pairs must load them first.
    std::optional<align::Database> database;
    if (!flags_.pairs || format == align::Format::sam || format == align::Format::bam) {
      settings.target_count = database.emplace(aligner_, targets_).size();
      settings.target = [&](std::size_t index) { return database->at(index); };
    }
    const std::unique_ptr<align::HitWriter> writer = align::make_writer(settings, output_.sink());
    const align::HitSink sink = [&, shares_terminal = output_.is_terminal()](align::Hit hit) {
      if (shares_terminal) bar_.clear();
      if (!options_.mapping || !hit.alignment.cigar.empty()) ++hits_;
      writer->write(std::move(hit));
    };

    if (!flags_.checkpoint.empty()) stop_on_signals();
    if (!database) {
      aligner_.align_pairs(queries_, targets_, sink);
    } else if (flags_.pairs) {
      aligner_.align_pairs(queries_, *database->records(), sink);
    } else if (flags_.top > 0) {
      own_targets_ ? database->search(queries_, flags_.top, sink) : database->search(flags_.top, sink);
    } else {
      own_targets_ ? database->align_all(queries_, sink) : database->align_all(sink);
    }
    bar_.clear();
    // The signal may also have ended the program that wrote the input, which then only looks complete.
    if (!flags_.checkpoint.empty()) await_launcher_signal();
    throw_if_signalled();
    writer->finish();
  }

  const AlignFlags& flags_;
  ProgressBar bar_;
  OpenDevices& devices_;
  OutputFile output_;
  std::optional<OutputFile> score_matrix_file_;
  SampledSource queries_;
  std::unique_ptr<SampledSource> own_targets_;  // null if the queries are the targets too
  SampledSource& targets_;
  align::Options options_;
  align::Aligner aligner_;
  std::size_t hits_ = 0;
  double cells_ = 0;
};

/// A job frees and allocates a few megabytes for each task. By default, malloc would return them to the OS each time.
void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 4 << 20);   // NOLINT(concurrency-mt-unsafe): no other thread exists yet
  mallopt(M_TRIM_THRESHOLD, 16 << 20);  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace

void add_align_command(CLI::App& program) {
  const auto flags = std::make_shared<AlignFlags>();
  CLI::App& command =
      *program.add_subcommand("align", "Align sequences exactly: in pairs, all against all, or as a search");
  flags->add_to(command);
  command.callback([flags] {
    flags->check();
    keep_freed_memory();
    work_on_devices(flags->devices, [&](OpenDevices& devices) { AlignRun(*flags, devices).run(); });
  });
}

}  // namespace yoke::cli
