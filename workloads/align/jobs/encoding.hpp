#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "kernels/declarations.hpp"
#include "yoke/align/scoring.hpp"

namespace yoke::align {

/// Converts letters to the kernels' residue codes. Two codes are equal exactly if a CIGAR shows their letters as `=`.
class Encoding {
 public:
  explicit Encoding(const Scoring& scoring);

  /// Throws `BadInput` if `sequence` is too long or has a letter that the scoring does not accept. The message names
  /// `origin`, the record, and the position of the letter.
  void check(const Sequence& sequence, std::string_view origin) const;

  // These append encoded letters to `codes`, and return their range there. The letters must have passed `check`.
  kernels::SequenceRange append_query(std::string_view letters, Strand strand, std::vector<kernels::Code>& codes) const;
  kernels::SequenceRange append_target(std::string_view letters, std::vector<kernels::Code>& codes) const;

  /// Returns a model with the scores and gap costs. The caller must still set its mode and its scratch memory goal.
  const kernels::Model& model() const { return model_; }

 private:
  using CodeTable = std::array<kernels::Code, 256>;

  void fill_scores(const Substitution& substitution);

  CodeTable query_codes_{};
  CodeTable target_codes_{};
  kernels::Model model_;
  std::string scoring_name_;
};

}  // namespace yoke::align
