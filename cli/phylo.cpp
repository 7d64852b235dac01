// `yoke phylo score`: computes each tree's log-likelihood, after fitting it if asked to, and writes the tables.

#include <fmt/format.h>

#include <iostream>

#include "commands.hpp"
#include "support/device_flags.hpp"
#include "support/flags.hpp"
#include "support/progress_bar.hpp"
#include "text/tsv.hpp"
#include "yoke/phylo/scorer.hpp"

namespace yoke::cli {
namespace {

struct ScoreFlags {
  void add_to(CLI::App& command) {
    using phylo::Optimize;
    command.add_option("ALIGNMENT", alignment, "FASTA, PHYLIP or NEXUS, plain or compressed; - is standard input")
        ->required()
        ->type_name("");
    command.add_option("TREES", trees, "Newick or NEXUS, likewise")->required()->type_name("");
    command
        .add_option("-m,--model", options.model,
                    "As IQ-TREE or RAxML-NG spells it, such as 'HKY{4}+F+I{0.2}+G4{0.5}' or 'LG+G4{0.7}'")
        ->type_name("MODEL");
    command
        .add_option("-p,--partitions", options.partitions,
                    "In NEXUS or RAxML form; --model is for those without a model")
        ->type_name("FILE");
    add_choice<Optimize>(
        command, "--optimize", options.optimize, {{"branches", Optimize::branches}, {"all", Optimize::all}},
        "Fit branch lengths, or also the partitions' rates and the parameters that the model leaves open");
    command.add_flag("--test", options.test,
                     "Compare the trees: RELL bootstrap proportions, and the KH, SH and AU tests");
    command
        .add_option("--replicates", options.replicates,
                    fmt::format("Of the tests' bootstrap (default {})", options.replicates))
        ->transform(whole_number(100, 100'000'000))
        ->type_name("N")
        ->needs("--test");
    command
        .add_option("--seed", options.seed, fmt::format("The same one gives the same tests (default {})", options.seed))
        ->transform(whole_number(0, INT64_MAX))
        ->type_name("N");
    add_precision(command, options.precision, "Of partials");
    command.add_option("-o,--output", output, "Write the table here, whole or not at all")->type_name("FILE");
    command.add_option("--site-likelihoods", sites, "Write each site's log-likelihood, as a table")->type_name("FILE");
    command.add_option("--fitted-trees", fitted_trees, "Write the trees with their fitted lengths, as Newick")
        ->type_name("FILE")
        ->needs("--optimize");
    command.add_flag("-q,--quiet", quiet, "Print nothing but results, warnings and errors");
    devices.add_to(command);
  }

  void check() const {
    if (options.model.empty() && options.partitions.empty()) throw UsageError("--model is required, or --partitions");
    const std::array inputs{alignment, trees, options.partitions, options.model.substr(0, options.model.find('+'))};
    if (std::ranges::count(inputs, "-") > 1) throw UsageError("only one of the inputs can be standard input");
    const std::array outputs{output, sites, fitted_trees, devices.trace_path};
    if (std::ranges::count(outputs, "-") > 1) throw UsageError("only one output can be standard output; see -o");
    check_distinct(outputs, inputs);
  }

  std::string alignment;
  std::string trees;
  phylo::Options options;
  std::string output = "-";
  std::string sites;
  std::string fitted_trees;
  bool quiet = false;
  DeviceFlags devices;
};

std::string as_field(std::string_view text) {
  std::string field;
  append_tsv_text(field, text);
  return field;
}

/// One run of `yoke phylo score`. The constructor opens the outputs and the trees, so that a bad path is reported
/// before any work is done.
class ScoreRun {
 public:
  using Errors = OutputFile::Errors;

  ScoreRun(const ScoreFlags& flags, OpenDevices& devices)
      : flags_(flags),
        devices_(devices),
        bar_(!flags.quiet),
        output_(flags.output, flags.sites.empty() && flags.fitted_trees.empty() ? Errors::at_once : Errors::at_commit),
        trees_(phylo::read_trees(flags.trees)) {
    if (!flags.sites.empty()) sites_.emplace(flags.sites, Errors::at_commit);
    if (!flags.fitted_trees.empty()) fitted_trees_.emplace(flags.fitted_trees, Errors::at_commit);
  }

  void run() {
    const phylo::Scorer scorer = make_scorer();
    scorer.score(*trees_, [this](phylo::Score score) { take(std::move(score)); });
    if (flags_.options.test) {
      const std::vector<phylo::TreeTest> tests = scorer.test(kept_);
      bar_.clear();
      for (std::size_t tree = 0; tree < tests.size(); ++tree) write_row(kept_[tree], &tests[tree]);
    }
    devices_.finish({&output_, sites_ ? &*sites_ : nullptr, fitted_trees_ ? &*fitted_trees_ : nullptr});
    bar_.clear();
    say(fmt::format("{} in {:.2f} s", trees_so_far(), bar_.elapsed_seconds()));
  }

 private:
  phylo::Scorer make_scorer() {
    const phylo::Alignment alignment = phylo::read_alignment(flags_.alignment);
    for (const std::string& note : alignment.notes) warn(note);
    phylo::Options options = flags_.options;
    options.site_likelihoods = sites_.has_value();
    phylo::Scorer scorer = with_usage_errors([&] { return phylo::Scorer(devices_.pool(), alignment, options); });
    for (const std::string& note : scorer.notes()) warn(note);
    site_numbers_ = scorer.site_numbers();
    say(fmt::format("{} taxa, {} sites, {} patterns", alignment.rows.size(),
                    site_numbers_.empty() ? alignment.rows[0].size() : site_numbers_.size(), scorer.patterns()));
    return scorer;
  }

  bool shows_model() const { return flags_.options.optimize == phylo::Optimize::all; }

  /// Writes a tree's results, except that its row must wait if the trees are to be tested.
  void take(phylo::Score score) {
    if (shares_terminal_) bar_.clear();
    if (score.tree.is_in_time && !std::exchange(has_noted_time_, true)) {
      bar_.clear();
      warn(score.tree.origin +
           ": the lengths are times, and the tree has no clock rates; they count as substitutions "
           "unless you multiply them by the rate, or use --optimize branches");
    }
    if (count_++ == 0 && sites_) sites_->write("tree\tsite\tlnl\n");
    const std::string name = score.tree.name.empty() ? std::to_string(count_) : as_field(score.tree.name);
    if (sites_) write_sites(name, score.site_log_likelihoods);
    if (fitted_trees_) fitted_trees_->write(phylo::to_newick(score.tree) + '\n');
    phylo::Score row{.tree = {name},
                     .model = shows_model() ? as_field(score.model) : "",
                     .log_likelihood = score.log_likelihood,
                     .pattern_log_likelihoods = std::move(score.pattern_log_likelihoods)};
    if (flags_.options.test) {
      kept_.push_back(std::move(row));
    } else {
      write_row(row, nullptr);
    }
    if (bar_.due()) bar_.draw(trees_->fraction_read(), trees_so_far());
  }

  void write_row(const phylo::Score& score, const phylo::TreeTest* test) {
    if (!std::exchange(has_header_, true)) {
      output_.write(fmt::format("tree\tlnl{}{}\n", shows_model() ? "\tmodel" : "",
                                test ? "\tdelta_lnl\tbp_rell\tp_kh\tp_sh\tp_au" : ""));
    }
    std::string row = fmt::format("{}\t{:.6f}", score.tree.name, score.log_likelihood);
    if (shows_model()) row += '\t' + score.model;
    if (test) {
      row += fmt::format("\t{:.6f}\t{:.6g}\t{:.6g}\t{:.6g}\t{:.4g}", test->delta_lnl, test->bp_rell, test->p_kh,
                         test->p_sh, test->p_au);
    }
    output_.write(row + '\n');
  }

  void write_sites(const std::string& name, const std::vector<double>& values) {
    std::string rows;
    for (std::size_t site = 0; site < values.size(); ++site) {
      fmt::format_to(std::back_inserter(rows), "{}\t{}\t{:.10g}\n", name,
                     site_numbers_.empty() ? site + 1 : site_numbers_[site], values[site]);
      if (rows.size() > 1 << 16) sites_->write(std::exchange(rows, {}));
    }
    sites_->write(rows);
  }

  std::string trees_so_far() const { return fmt::format("{} tree{}", count_, count_ == 1 ? "" : "s"); }

  static void warn(const std::string& message) { std::cerr << "yoke phylo score: " + message + '\n'; }
  void say(const std::string& message) const {
    if (!flags_.quiet) warn(message);
  }

  const ScoreFlags& flags_;
  OpenDevices& devices_;
  ProgressBar bar_;
  OutputFile output_;
  bool shares_terminal_ = output_.is_terminal();
  std::optional<OutputFile> sites_;
  std::optional<OutputFile> fitted_trees_;
  std::unique_ptr<phylo::TreeSource> trees_;
  std::vector<std::size_t> site_numbers_;
  std::vector<phylo::Score> kept_;  // what the rows and the tests need of each tree
  std::size_t count_ = 0;
  bool has_header_ = false;
  bool has_noted_time_ = false;
};

}  // namespace

void add_phylo_command(CLI::App& program) {
  const auto flags = std::make_shared<ScoreFlags>();
  CLI::App& group = *program.add_subcommand("phylo", "Phylogenetic likelihood")->require_subcommand(1);
  CLI::App& command = *group.add_subcommand("score", "Print the log-likelihood of each tree, given an alignment");
  flags->add_to(command);
  command.callback([flags] {
    flags->check();
    work_on_devices(flags->devices, [&](OpenDevices& devices) { ScoreRun(*flags, devices).run(); });
  });
}

}  // namespace yoke::cli
