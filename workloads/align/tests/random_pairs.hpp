#pragma once

#include <random>
#include <vector>

#include "kernels/rules.hpp"

namespace yoke::align::test_support {

using Residues = std::vector<kernels::Code>;

/// Generates reproducible random sequences of residue codes.
class RandomResidues {
 public:
  RandomResidues(std::uint32_t seed, unsigned letters) : engine_(seed), letters_(letters) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }

  Residues unrelated(std::size_t length) {
    Residues residues(length);
    for (kernels::Code& code : residues) code = static_cast<kernels::Code>(below(letters_));
    return residues;
  }

  /// Returns a copy of `original` with substitutions and with short and long gaps, cut or padded to `length`.
  Residues relative(const Residues& original, std::size_t length) {
    Residues residues = unrelated(below(length / 4 + 1));
    for (std::size_t at = below(original.size() / 4 + 1); at < original.size(); ++at) {
      const std::size_t event = below(100);
      const std::size_t gap = 1 + below(below(8) == 0 ? 90 : 3);
      if (event == 0) at += gap;
      if (event == 1) append(residues, unrelated(gap));
      if (event > 1) residues.push_back(event < 8 ? unrelated(1)[0] : original[at]);
    }
    append(residues, unrelated(length));
    residues.resize(length);
    return residues;
  }

  /// Returns a tandem repeat of a short motif, which causes many ties.
  Residues repeat(std::size_t length) {
    Residues residues(length);
    const std::size_t period = 1 + below(3);
    for (std::size_t at = 0; at < length; ++at) residues[at] = static_cast<kernels::Code>(at % period);
    return residues;
  }

 private:
  static void append(Residues& residues, const Residues& more) {
    residues.insert(residues.end(), more.begin(), more.end());
  }

  std::mt19937 engine_;
  unsigned letters_;
};

inline kernels::Model match_mismatch_model(int match, int mismatch, int open, int extend) {
  kernels::Model model{.gap_open = open, .gap_extend = extend};
  for (std::size_t row = 0; row < kernels::code_count; ++row) {
    model.scores[row].fill(mismatch);
    model.scores[row][row] = match;
  }
  return model;
}

/// Returns a model with a random asymmetric matrix. Its scores lie in [-spread, spread], with the best on the diagonal.
inline kernels::Model matrix_model(int spread, int open, int extend) {
  RandomResidues random(spread, 1);
  kernels::Model model{.gap_open = open, .gap_extend = extend};
  for (std::size_t row = 0; row < kernels::code_count; ++row) {
    for (std::int32_t& score : model.scores[row])
      score = static_cast<int>(random.below(spread + spread / 2 + 1)) - spread;
    model.scores[row][row] = spread - static_cast<int>(row % 2);
  }
  return model;
}

}  // namespace yoke::align::test_support
