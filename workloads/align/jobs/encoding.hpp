#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "kernels/declarations.hpp"
#include "yoke/align/scoring.hpp"

namespace yoke::align {

/// Turns letters into the kernels' codes, such that two codes are equal exactly if a CIGAR calls their letters `=`.
class Encoding {
 public:
  explicit Encoding(const Scoring& scoring);

  /// Throws `BadInput`, naming `origin`, the record and the place, if the scoring doesn't know a letter of `sequence`.
  void check(const Sequence& sequence, std::string_view origin) const;

  // The letters must have passed `check`. Both return where the new codes lie.
  kernels::Stretch append_query(std::string_view letters, Strand strand, std::vector<kernels::Code>& codes) const;
  kernels::Stretch append_target(std::string_view letters, std::vector<kernels::Code>& codes) const;

  /// Has the scores and gap costs filled in.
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
