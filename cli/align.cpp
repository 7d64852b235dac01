// `yoke align`: reads two files of sequences, aligns them on the chosen devices, and writes the hits.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>

#include "align/flags.hpp"
#include "commands.hpp"
#include "support/flags.hpp"
#include "support/progress_bar.hpp"
#include "yoke/align/align.hpp"

namespace yoke::cli {
namespace {

using align::SampledSource;

/// Presents a database's targets as a `SequenceSource`, so that they can be read a second time.
class DatabaseSource final : public align::SequenceSource {
 public:
  DatabaseSource(const align::Database& database, std::string origin)
      : database_(database), origin_(std::move(origin)) {}

  std::optional<align::Sequence> next() override {
    if (next_index_ == database_.size()) return std::nullopt;
    return *database_.at(next_index_++);
  }
  std::string origin() const override { return origin_; }

 private:
  const align::Database& database_;
  std::string origin_;
  std::size_t next_index_ = 0;
};

/// One run of `yoke align`. The constructor opens all files, so that a bad path is reported before any work is done.
class AlignRun {
 public:
  AlignRun(const AlignFlags& flags, OpenDevices& devices)
      : flags_(flags),
        bar_(!flags.quiet),
        devices_(devices),
        output_(flags.output),
        queries_(align::read_sequences(flags.queries)),
        targets_(align::read_sequences(flags.targets)),
        scoring_(with_usage_errors([&] { return choose_scoring(flags.scoring, queries_, targets_); })),
        aligner_(with_usage_errors([this] { return align::Aligner(devices_.pool(), options()); })) {
    if (flags.chosen_format() == align::Format::bam && output_.is_terminal()) {
      throw UsageError("BAM is binary; name a file with -o, or use a pipe");
    }
    if (flags.significance && !has_statistics()) {
      throw UsageError("--significance needs local mode and a scoring whose statistics BLAST publishes");
    }
    if (!flags.score_matrix_path.empty()) score_matrix_file_.emplace(flags.score_matrix_path);
  }

  void run() {
    print_settings();
    if (score_matrix_file_) write_score_matrix();
    write_hits();
    devices_.finish();
    if (score_matrix_file_) score_matrix_file_->commit();
    output_.commit();
    bar_.clear();
    say(fmt::format("{} alignment{}, {:.3g} cells in {:.2f} s: {}", hits_, hits_ == 1 ? "" : "s", cells_,
                    bar_.elapsed_seconds(), rate()));
  }

 private:
  align::Options options() {
    const auto show = [this](const align::Progress& progress) {
      cells_ = progress.cells;
      if (bar_.due()) bar_.draw(progress.fraction, rate());
    };
    return {scoring_, flags_.mode, flags_.both_strands, flags_.score_only, flags_.share_targets, show};
  }

  bool has_statistics() const { return flags_.mode == align::Mode::local && align::published_statistics(scoring_); }
  std::string rate() const { return fmt::format("{:.1f} G cells/s", cells_ / 1e9 / bar_.elapsed_seconds()); }

  void say(const std::string& message) const {
    if (!flags_.quiet) std::cerr << "yoke align: " + message + '\n';
  }

  void print_settings() const {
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
    say(fmt::format("{}; on {}", flags_.describe(scoring_), fmt::join(devices, ", ")));
    if (const int mismatch = flags_.scoring.mismatch.value_or(0); mismatch > 0) {
      say(fmt::format("note that --mismatch {0} rewards mismatches; a penalty is written --mismatch -{0}", mismatch));
    }
    for (const SampledSource* source : {&queries_, &targets_}) {
      if (source->sample().empty()) say(fmt::format("note that {} holds no sequences", source->origin()));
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
    align::write_npy(aligner_.score_matrix(queries[0].letters, targets[0].letters), score_matrix_file_->sink());
  }

  void write_hits() {
    const align::Format format = flags_.chosen_format();
    align::WriterOptions writer_options{format, scoring_, flags_.score_only};
    writer_options.with_significance =
        flags_.significance || (flags_.top > 0 && !flags_.score_only && has_statistics());
    writer_options.unbuffered = output_.is_terminal();

    // A SAM header lists all targets, so for SAM and BAM even --pairs must load them first.
    std::optional<align::Database> database;
    if (!flags_.pairs || format == align::Format::sam || format == align::Format::bam) {
      writer_options.target_count = database.emplace(aligner_, targets_).size();
      writer_options.target = [&](std::size_t index) { return database->at(index); };
    }
    const std::unique_ptr<align::HitWriter> writer = align::make_writer(writer_options, output_.sink());
    const align::HitSink sink = [&, shares_terminal = output_.is_terminal()](align::Hit hit) {
      if (shares_terminal) bar_.clear();
      ++hits_;
      writer->write(std::move(hit));
    };

    if (!database) {
      aligner_.align_pairs(queries_, targets_, sink);
    } else if (flags_.pairs) {
      DatabaseSource targets(*database, targets_.origin());
      aligner_.align_pairs(queries_, targets, sink);
    } else if (flags_.top > 0) {
      database->search(queries_, flags_.top, sink);
    } else {
      database->align_all(queries_, sink);
    }
    bar_.clear();
    writer->finish();
  }

  const AlignFlags& flags_;
  ProgressBar bar_;
  OpenDevices& devices_;
  OutputFile output_;
  std::optional<OutputFile> score_matrix_file_;
  SampledSource queries_;
  SampledSource targets_;
  align::Scoring scoring_;
  align::Aligner aligner_;
  std::size_t hits_ = 0;
  double cells_ = 0;
};

}  // namespace

void add_align_command(CLI::App& program) {
  const auto flags = std::make_shared<AlignFlags>();
  CLI::App& command =
      *program.add_subcommand("align", "Align sequences exactly: in pairs, all against all, or as a search");
  flags->add_to(command);
  command.callback([flags] {
    flags->check();
    work_on_devices(flags->devices, [&](OpenDevices& devices) { AlignRun(*flags, devices).run(); });
  });
}

}  // namespace yoke::cli
