#include <fmt/format.h>

#include <cmath>
#include <random>

#include "check/checks.hpp"
#include "yoke/phylo/scorer.hpp"

namespace yoke::cli {
namespace {

constexpr std::size_t check_taxa = 16;

/// Appends the sequences of a balanced clade that evolves from `row`, and returns the clade in Newick.
std::string evolve(std::string row, std::size_t taxa, std::string_view letters,
                   std::minstd_rand& random,  // NOLINT(misc-no-recursion)
                   phylo::Alignment& alignment) {
  for (char& letter : row) letter = random() % 5 == 0 ? letters[random() % letters.size()] : letter;
  if (taxa == 1) {
    alignment.rows.push_back(std::move(row));
    return alignment.names.emplace_back(std::to_string(alignment.names.size()));
  }
  const std::string first = evolve(row, taxa / 2, letters, random, alignment);
  return fmt::format("({}:0.1,{}:0.3)", first, evolve(row, taxa / 2, letters, random, alignment));
}

CheckJob tree_job(std::size_t sites, std::string_view letters, const phylo::Options& options, double tolerance) {
  std::minstd_rand random;
  std::string root(sites, ' ');
  for (char& letter : root) letter = letters[random() % letters.size()];
  phylo::Alignment alignment;
  const phylo::Tree tree = phylo::parse_newick(evolve(root, check_taxa, letters, random, alignment) + ';');
  return {.size = fmt::format("{} taxa x {} sites", check_taxa, sites),
          .run =
              [=](const Pool& devices) {
                return CheckAnswer{phylo::Scorer(devices, alignment, options).score(tree).log_likelihood};
              },
          .relative_tolerance = tolerance};
}

/// Under Jukes and Cantor's model, three tips of a star agree or differ with probabilities that have a closed form.
CheckJob known_tree_job() {
  const double changed = (1 - std::exp(-4.0 / 3 * 0.1)) / 4;
  const double kept = 1 - 3 * changed;
  const double all_alike = (kept * kept * kept + 3 * changed * changed * changed) / 4;
  const double all_different = (3 * kept * changed * changed + changed * changed * changed) / 4;
  return {"3 taxa x 2 sites",
          [](const Pool& devices) {
            const phylo::Scorer scorer(devices, {.names = {"a", "b", "c"}, .rows = {"AA", "AC", "AG"}}, {"JC"});
            return CheckAnswer{scorer.score(phylo::parse_newick("(a:0.1,b:0.1,c:0.1);")).log_likelihood};
          },
          CheckAnswer{std::log(all_alike * all_different)}, 1e-10};
}

std::size_t sites_at(int size) { return std::size_t{70} << (3 * size); }

}  // namespace

std::vector<Check> likelihood_checks() {
  return {{"phylo, DNA", 5, 8,
           [](int size) {
             return size == 0 ? known_tree_job() : tree_job(sites_at(size), "ACGT", {"HKY{4}+G4{0.5}"}, 1e-10);
           }},
          {"phylo, proteins", 4, 8,
           [](int size) {
             return tree_job(sites_at(size), "ARNDCQEGHILKMFPSTWYV", {"LG+G4{0.5}", Precision::single}, 1e-5);
           }},
          {"phylo, fitting", 4, 8, [](int size) {
             return tree_job(sites_at(size), "ACGT", {"HKY{2}", Precision::full, phylo::Optimize::branches}, 1e-5);
           }}};
}

}  // namespace yoke::cli
