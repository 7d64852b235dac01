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

/// A database's targets, read again.
class DatabaseSource final : public align::SequenceSource {
 public:
  DatabaseSource(const align::Database& database, std::string origin)
      : database_(database), origin_(std::move(origin)) {}

  std::optional<align::Sequence> next() override {
    if (taken_ == database_.size()) return std::nullopt;
    return *database_.at(taken_++);
  }
  std::string origin() const override { return origin_; }

 private:
  const align::Database& database_;
  std::string origin_;
  std::size_t taken_ = 0;
};

/// One run of `yoke align`. It opens everything first, so that no mistake shows only after the work.
class AlignRun {
 public:
  AlignRun(const AlignFlags& flags, OpenDevices& devices)
      : flags_(flags),
        bar_(!flags.quiet),
        devices_(devices),
        output_(flags.output),
        queries_(align::read_sequences(flags.queries)),
        targets_(align::read_sequences(flags.targets)),
        scoring_(with_users_options([&] { return choose_scoring(flags.scoring, queries_, targets_); })),
        aligner_(with_users_options([this] { return align::Aligner(devices_.pool(), options()); })) {
    if (flags.chosen_format() == align::Format::bam && output_.is_terminal()) {
      throw UsageError("BAM is binary; name a file with -o, or use a pipe");
    }
    if (flags.significance && !has_statistics()) {
      throw UsageError("--significance needs local mode and a scoring whose statistics BLAST publishes");
    }
    if (!flags.score_matrix_path.empty()) score_matrix_file_.emplace(flags.score_matrix_path);
  }

  void run() {
    announce();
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

  void announce() const {
    std::vector<std::string> devices;
    for (const Device& device : devices_.pool().devices()) {
      const DeviceInfo info = device.info();
      devices.push_back(fmt::format("{} with {} thread{}", info.name, info.threads, info.threads == 1 ? "" : "s"));
    }
    constexpr std::size_t most_named = 8;
    if (devices.size() > most_named) {
      devices[most_named - 1] = fmt::format("and {} more devices", devices.size() - most_named + 1);
      devices.resize(most_named);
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
    align::WriterOptions layout{format, scoring_, flags_.score_only};
    layout.with_significance = flags_.significance || (flags_.top > 0 && !flags_.score_only && has_statistics());
    layout.unbuffered = output_.is_terminal();

    // SAM lists all targets first, so even pairs cannot stream them.
    std::optional<align::Database> database;
    if (!flags_.pairs || format == align::Format::sam || format == align::Format::bam) {
      layout.target_count = database.emplace(aligner_, targets_).size();
      layout.target = [&](std::size_t index) { return database->at(index); };
    }
    const std::unique_ptr<align::HitWriter> writer = align::make_writer(layout, output_.sink());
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
