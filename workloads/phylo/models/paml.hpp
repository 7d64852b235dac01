#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::phylo {

/// An empirical model of amino acid replacement.
struct ProteinMatrix {
  std::vector<double> exchangeabilities;  ///< The lower triangle, by rows.
  std::vector<double> frequencies;
};

/// Reads the 190 exchangeabilities and 20 frequencies that a PAML file begins with. Throws `BadInput` or `IoError`.
ProteinMatrix read_paml(const std::string& path);

/// Returns the model named LG, WAG or JTT, and nothing for any other name.
std::optional<ProteinMatrix> built_in_matrix(std::string_view name);

}  // namespace yoke::phylo
