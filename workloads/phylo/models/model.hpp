#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/paml.hpp"
#include "yoke/phylo/alignment.hpp"

namespace yoke::phylo {

/// A group of related parameters of a model. Free ones are to be fitted, and until then hold a starting value.
struct ParameterGroup {
  std::vector<double> values;
  bool is_free = false;
};

/// How frequencies are counted in an alignment. The two programs differ where it has gaps or ambiguous letters.
enum class Counting : std::uint8_t { none, as_iqtree, as_raxml };

/// The correction for an alignment from which the constant sites have been removed.
enum class Ascertainment : std::uint8_t {
  none,
  lewis,        ///< Their number is unknown (Lewis 2001).
  felsenstein,  ///< Their total number is known (Leaché et al. 2015).
  stamatakis,   ///< Their number is known for each state (Leaché et al. 2015).
};

/// A time-reversible substitution model. The states are in the order ACGT or ARNDCQEGHILKMFPSTWYV.
struct Model {
  std::size_t states() const { return type == DataType::dna ? 4 : 20; }

  std::string name;
  DataType type = DataType::dna;
  /// For DNA: a digit for each of the pairs AC, AG, AT, CG, CT and GT. Digit d selects `rates.values[d - 1]`, and 0
  /// selects a fixed rate of 1.
  std::string rate_classes;
  /// For GTR20: the lower triangle of exchangeabilities by rows, without the last, which is 1.
  ParameterGroup rates;
  /// An empirical protein model has one matrix, or one for each rate category.
  std::vector<ProteinMatrix> matrices;
  /// Empty if the matrices' own frequencies apply.
  ParameterGroup frequencies;
  /// Whether and how the frequencies are to be counted in the alignment. `parse_model` leaves that to its caller.
  Counting counting = Counting::none;
  /// Whether `format_model` must write the frequencies, because the model's name does not imply them.
  bool writes_frequencies = false;

  /// The proportion of invariable sites. Empty without +I.
  ParameterGroup invariable;
  /// Whether that proportion is to be counted in the alignment, which is also left to the caller.
  bool counts_invariable = false;
  /// The number of rate categories of +G or +R.
  unsigned categories = 1;
  /// The shape of the gamma distribution of rates. Empty without +G.
  ParameterGroup alpha;
  /// Whether each gamma category has its median rate instead of its mean.
  bool uses_medians = false;
  /// The categories of +R, among the sites that are not invariable. The weights add up to 1, and the mean rate is 1.
  ParameterGroup category_rates;
  ParameterGroup category_weights;

  Ascertainment ascertainment = Ascertainment::none;
  /// The known numbers of constant sites: one in all, or one for each state.
  std::vector<double> constant_sites;
  /// The factor on all branch lengths that +BU gives. It is the partition's rate, and `process_of` does not apply it.
  std::optional<double> length_factor;
};

/// Parses a model string in the syntax of IQ-TREE or RAxML-NG. Throws `InvalidArgument`, or `BadInput` if it names a
/// bad PAML file.
Model parse_model(std::string_view text);
/// Returns whether `text` is meant as a model string, though perhaps a faulty one, and not as some other name.
bool looks_like_model(std::string_view text);
/// Returns a model string that `parse_model` reads back to the same values, to 8 digits. It uses IQ-TREE's syntax for
/// all that IQ-TREE has.
std::string format_model(const Model& model);
/// Throws `InvalidArgument` if the model has free parameters. The message lists them.
void check_no_free_parameters(const Model& model);

/// Returns IQ-TREE's spelling of LG4M or LG4X as a mixture of its four matrices.
std::string lg4_as_mixture(std::string_view name);
/// Returns the values divided by their sum.
std::vector<double> normalized(std::vector<double> values);
/// Scales the weights of +R to a sum of 1, and its rates to a mean of 1.
void normalize_categories(Model& model);

}  // namespace yoke::phylo
