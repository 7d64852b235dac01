#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::phylo {

inline constexpr std::size_t pairs_of_amino_acids = 190;

/// An empirical model of amino acid replacement.
struct ProteinMatrix {
  std::string name;
  std::vector<double> exchangeabilities;  ///< The lower triangle, by rows.
  std::vector<double> frequencies;        ///< They add up to 1.
};

/// Reads the 190 exchangeabilities and 20 frequencies that a PAML file begins with. Throws `BadInput` or `IoError`.
ProteinMatrix read_paml(const std::string& path);

/// Returns the published matrix whose name in upper case is `name`, if there is one.
std::optional<ProteinMatrix> built_in_matrix(std::string_view name);

}  // namespace yoke::phylo
