#pragma once

#include <span>
#include <vector>

#include "statistics/rell.hpp"
#include "yoke/phylo/scorer.hpp"

namespace yoke::phylo {

/// Does the work of `Scorer::test`, on a CPU device of this process. It uses the replicates, the seed and the stop
/// token of `options`.
std::vector<TreeTest> test_trees(const Device& cpu, const PatternCounts& counts, std::span<const Score> scores,
                                 const Options& options);

}  // namespace yoke::phylo
