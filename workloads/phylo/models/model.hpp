#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "yoke/phylo/alignment.hpp"

namespace yoke::phylo {

/// A group of related parameters of a model. Free ones are to be fitted, and until then hold a starting value.
struct ParameterGroup {
  std::vector<double> values;
  bool is_free = false;
};

/// A time-reversible substitution model. The states are in the order ACGT or ARNDCQEGHILKMFPSTWYV.
struct Model {
  std::size_t states() const { return type == DataType::dna ? 4 : 20; }

  std::string name;
  DataType type = DataType::dna;
  /// For DNA: a digit for each of the pairs AC, AG, AT, CG, CT and GT. Digit d selects `rates.values[d - 1]`, and 0
  /// selects a fixed rate of 1.
  std::string_view rate_classes;
  ParameterGroup rates;
  /// For proteins: the lower triangle of the matrix of exchangeabilities, by rows.
  std::vector<double> exchangeabilities;
  ParameterGroup frequencies;
  /// Whether the frequencies are to be counted in the alignment. `parse_model` leaves that to its caller.
  bool counts_frequencies = false;
  /// Whether `format_model` must write the frequencies, because the model's name does not imply them.
  bool writes_frequencies = false;
  /// The proportion of invariable sites. Empty without +I.
  ParameterGroup invariable;
  /// The shape of the gamma distribution of rates. Empty without +G.
  ParameterGroup alpha;
  unsigned gamma_categories = 1;
};

/// Parses a model string in IQ-TREE's syntax. Throws `InvalidArgument`, or `BadInput` if it names a bad PAML file.
Model parse_model(std::string_view text);
/// Returns a model string that `parse_model` reads back to the same values, to 8 digits.
std::string format_model(const Model& model);
/// Throws `InvalidArgument` if the model has free parameters. The message lists them.
void check_no_free_parameters(const Model& model);

}  // namespace yoke::phylo
