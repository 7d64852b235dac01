// Times `yoke phylo score` beside IQ-TREE, as whole processes on one core, when both fit the same trees.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "align/inputs.hpp"
#include "benchmarks.hpp"
#include "support/process.hpp"
#include "support/timing.hpp"
#include "yoke/phylo/alignment.hpp"
#include "yoke/phylo/tree.hpp"

namespace yoke::bench {
namespace {

struct FittedData {
  const char* alignment;
  int trees;
  const char* given_model;
  const char* open_model;
};

/// Returns the tree after three pairs of tips that are near each other have changed places.
phylo::Tree rearranged(phylo::Tree tree, std::mt19937& random) {
  std::vector<std::string*> tips;
  for (phylo::Tree::Node& node : tree.nodes) {
    if (!node.label.empty()) tips.push_back(&node.label);
  }
  for (int swap = 0; swap < 3; ++swap) {
    const std::size_t first = random() % (tips.size() - 2);
    std::swap(*tips[first], *tips[first + 2]);
  }
  return tree;
}

/// Writes the alignment as `data.fa`, its tree as `first.nwk`, and that tree with some rearranged ones as `all.nwk`.
void write_fitting_inputs(const FittedData& data, const std::filesystem::path& folder) {
  std::filesystem::path path = test_data() / "phylo" / data.alignment;
  const phylo::Alignment alignment = phylo::read_alignment(path);
  std::ofstream fasta(folder / "data.fa");
  for (std::size_t row = 0; row < alignment.rows.size(); ++row)
    fasta << '>' << alignment.names[row] << '\n' << alignment.rows[row] << '\n';
  const phylo::Tree tree = phylo::read_trees(path.replace_extension("nwk"))->next().value();
  std::ofstream(folder / "first.nwk") << phylo::to_newick(tree) << '\n';
  std::ofstream all(folder / "all.nwk");
  std::mt19937 random(1);
  for (int i = 0; i < data.trees; ++i) all << phylo::to_newick(i == 0 ? tree : rearranged(tree, random)) << '\n';
}

/// Returns the number after `label` in each line that has both.
std::vector<double> numbers_after(const std::string& output, std::string_view label) {
  std::vector<double> numbers;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t found = line.find(label);
    if (double number = 0;
        found != std::string::npos && std::istringstream(line.substr(found + label.size())) >> number)
      numbers.push_back(number);
  }
  return numbers;
}

/// A tree that contradicts the data can have several local optima. So yoke's answer is correct if at most one tree in
/// ten ends more than 0.01 below IQ-TREE's.
void time_fit(const std::filesystem::path& folder, const char* model, bool fits_all) {
  std::vector<double> by_iqtree;
  std::size_t lower = 0;
  const auto with_iqtree = [&] {
    std::vector<std::string> command{
        find_on_path("iqtree2"), "-s",   folder / "data.fa", "-m", model, "-te", folder / "first.nwk", "-nt", "1",
        "-keep-ident",           "-redo"};
    if (!fits_all) command.insert(command.end(), {"-z", folder / "all.nwk"});
    const ProcessRun run = run_program(command, Cores::one);
    by_iqtree = numbers_after(run.output, fits_all ? "BEST SCORE FOUND :" : "/ LogL:");
    return RunResult{run.seconds, {!by_iqtree.empty()}};
  };
  const auto with_yoke = [&] {
    const ProcessRun run =
        run_program({"yoke", "phylo", "score", "-q", folder / "data.fa", folder / (fits_all ? "first.nwk" : "all.nwk"),
                     "-m", model, "--optimize", fits_all ? "all" : "branches"},
                    Cores::one);
    const std::vector<double> own = numbers_after(run.output, "\t");
    lower = 0;
    for (std::size_t i = 0; i < by_iqtree.size(); ++i) lower += own.at(i) < by_iqtree[i] - 0.01 ? 1 : 0;
    return RunResult{run.seconds, {10 * lower <= by_iqtree.size()}};
  };
  const std::vector<Timing> timings =
      time_cases(std::array{BenchCase{"IQ-TREE", with_iqtree}, BenchCase{"yoke", with_yoke}}, {1}, 3);
  for (const Timing& timing : timings) print_figure(timing.name, Figure::of(timing.seconds), "s");
  print_figure("trees that end lower in yoke", {static_cast<double>(lower)}, "");
  print_target_check("against IQ-TREE", ratio(timings[0].seconds, timings[1].seconds), "x", Bound::at_least, 1.5);
}

}  // namespace

void bench_fitting() {
  if (!std::filesystem::exists(test_data() / "phylo"))
    return print_heading("Fitting is left out: it needs YOKE_TEST_DATA");
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / fmt::format("yoke-fitting-{}", getpid());
  std::filesystem::create_directory(folder);
  const char* given = "GTR{1.5,4,0.8,1.2,5}+F+G4{0.5}";
  for (const FittedData& data : {FittedData{"primates.nex", 50, given, "GTR+F+G4"},
                                 {"plants22.phy", 50, given, "GTR+F+G4"},
                                 {"rabies372.fasta", 10, given, "GTR+F+G4"},
                                 {"sim20.nex", 20, given, "GTR+F+G4"},
                                 {"protein37.phy", 20, "LG+G4{0.7}", "LG+G4"}}) {
    write_fitting_inputs(data, folder);
    print_heading(fmt::format("Fitting the branches of {} trees to {}, one core", data.trees, data.alignment));
    time_fit(folder, data.given_model, false);
    print_heading(fmt::format("Fitting {} and the branches to {}, one core", data.open_model, data.alignment));
    time_fit(folder, data.open_model, true);
  }
  std::filesystem::remove_all(folder);
}

}  // namespace yoke::bench
