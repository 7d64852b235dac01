#pragma once

// An independent calculation of likelihoods, and generators of test data. The calculation uses closed formulas for the
// transition matrices, and works with logarithms in place of scale factors.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include "yoke/phylo/scorer.hpp"

namespace yoke::phylo::testing {

using ByBase = std::array<double, 4>;

/// The one model that the oracle computes. Its gamma rates are those of Yang (1994) for a shape of 0.5.
inline constexpr const char* oracle_model = "F81+F{0.1,0.2,0.3,0.4}+I{0.2}+G4{0.5}";
inline constexpr ByBase oracle_frequencies{0.1, 0.2, 0.3, 0.4};
inline constexpr ByBase oracle_gamma_rates{0.033387753383600, 0.251915917593438, 0.820268481973649, 2.894427847049313};

/// Returns log(sum of weights[i] * exp(logarithms[i])), without underflow.
inline double log_sum(const ByBase& weights, const ByBase& logarithms) {
  double largest = -HUGE_VAL;
  for (std::size_t i = 0; i < 4; ++i) largest = weights[i] > 0 ? std::max(largest, logarithms[i]) : largest;
  double sum = 0;
  for (std::size_t i = 0; i < 4; ++i) sum += weights[i] > 0 ? weights[i] * std::exp(logarithms[i] - largest) : 0;
  return std::isinf(largest) ? largest : largest + std::log(sum);
}

/// Returns one site's log-likelihood at one rate. Each tip's label must be the number of its row.
inline double oracle_at_rate(const Tree& tree, const Alignment& alignment, std::size_t site, double rate) {
  std::vector<ByBase> below(tree.nodes.size());
  for (std::size_t node = tree.nodes.size() - 1; node > 0; --node) {
    if (!tree.nodes[node].label.empty()) {
      const char letter = alignment.rows[std::stoul(tree.nodes[node].label)][site];
      const std::size_t allowed = std::string_view("?ACMGRSVTWYHKDB-").find(letter);  // a bit for each base
      for (std::size_t base = 0; base < 4; ++base) below[node][base] = (allowed >> base & 1) != 0 ? 0 : -HUGE_VAL;
    }
    const double redrawn = -std::expm1(-rate * *tree.nodes[node].length / 0.7);  // 0.7 of the redraws change the base
    for (std::size_t from = 0; from < 4; ++from) {
      ByBase row = oracle_frequencies;
      for (std::size_t to = 0; to < 4; ++to) row[to] = row[to] * redrawn + (to == from ? 1 - redrawn : 0);
      below[tree.nodes[node].parent][from] += log_sum(row, below[node]);
    }
  }
  return log_sum(oracle_frequencies, below[0]);
}

inline std::vector<double> oracle_sites(const Tree& tree, const Alignment& alignment) {
  std::vector<double> sites;
  for (std::size_t site = 0; site < alignment.rows[0].size(); ++site) {
    ByBase parts = oracle_gamma_rates;
    for (double& part : parts) part = oracle_at_rate(tree, alignment, site, part / 0.8);
    sites.push_back(
        log_sum({0.8, 0.2}, {log_sum({0.25, 0.25, 0.25, 0.25}, parts), oracle_at_rate(tree, alignment, site, 0)}));
  }
  return sites;
}

inline double sum_of(const std::vector<double>& values) { return std::reduce(values.begin(), values.end()); }

/// Returns an alignment of `rows`, in which each is named by its number.
inline Alignment numbered_alignment(std::vector<std::string> rows) {
  Alignment alignment{.origin = "made up", .rows = std::move(rows)};
  while (alignment.names.size() < alignment.rows.size())
    alignment.names.push_back(std::to_string(alignment.names.size()));
  return alignment;
}

/// Returns related sequences: each row is a copy of the one before, with about a fifth of its sites drawn again.
inline Alignment random_alignment(std::mt19937& random, std::size_t taxa, std::size_t sites,
                                  std::string_view letters = "ACGTACGTACGTACGTACGT-RYKB") {
  std::vector<std::string> rows;
  for (std::string row(sites, ' '); rows.size() < taxa; rows.push_back(row)) {
    for (char& letter : row) letter = rows.empty() || random() % 5 == 0 ? letters[random() % letters.size()] : letter;
  }
  return numbered_alignment(rows);
}

/// Returns a tree whose inner nodes have from 1 to `max_children` children. Some inner branches have length 0.
inline Tree random_tree(std::mt19937& random, std::size_t taxa, std::size_t max_children) {
  std::vector<std::string> clades;
  while (clades.size() < taxa) clades.push_back(std::to_string(clades.size()));
  do {
    const std::size_t count = std::min<std::size_t>(1 + random() % max_children, clades.size());
    const auto first = clades.begin() + static_cast<std::ptrdiff_t>(random() % (clades.size() - count + 1));
    std::string joined;
    for (const std::string& clade : std::span(first, count)) {
      const double length =
          clade[0] == '(' && random() % 4 == 0 ? 0 : std::pow(10, std::uniform_real_distribution(-3.0, 0.5)(random));
      joined += fmt::format("{}{}:{}", joined.empty() ? '(' : ',', clade, length);
    }
    *first = joined + ')';
    clades.erase(first + 1, first + static_cast<std::ptrdiff_t>(count));
  } while (clades.size() > 1);
  return parse_newick(clades[0] + ';');
}

inline Device open_for_phylo(std::string_view spec = "cpu", DeviceOptions options = {}) {
  register_kernels(options.kernels);
  return open(spec, options);
}

}  // namespace yoke::phylo::testing
