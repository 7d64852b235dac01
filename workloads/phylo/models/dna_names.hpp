#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace yoke::phylo {

/// What the name of a DNA model stands for.
struct DnaModelName {
  std::string name;          ///< The name under which IQ-TREE reads the model.
  std::string rate_classes;  ///< As in `Model::rate_classes`.
  bool has_equal_frequencies = false;
};

/// Looks up a name in upper case, or a code of six digits such as 010010, in which equal digits mean equal rates.
std::optional<DnaModelName> find_dna_model(std::string_view word);

}  // namespace yoke::phylo
