#include "models/dna_names.hpp"

#include <array>

#include "io/characters.hpp"

namespace yoke::phylo {
namespace {

/// Two DNA models that have the same rate classes, and differ only in their frequencies. Each has a list of names, of
/// which the first is the one that is printed.
struct DnaFamily {
  std::string_view rate_classes;
  std::string_view with_equal_frequencies;
  std::string_view with_counted_frequencies;
};

constexpr std::array<DnaFamily, 11> dna_families{{
    {"000000", "JC JC69", "F81"},
    {"010010", "K80 K2P", "HKY HKY85"},
    {"010020", "TNe TNef TrNe TrNef TN93ef", "TN TrN TN93"},
    {"012210", "K81 K3P TPM1 TPM1ef", "K81u K81uf K3Pu K3Puf TPM1u TPM1uf"},
    {"121020", "TPM2 TPM2ef", "TPM2u TPM2uf"},
    {"120120", "TPM3 TPM3ef", "TPM3u TPM3uf"},
    {"012230", "TIMe TIMef TIM1e TIM1ef", "TIM TIM1 TIM1uf"},
    {"121030", "TIM2e TIM2ef", "TIM2 TIM2uf"},
    {"120130", "TIM3e TIM3ef", "TIM3 TIM3uf"},
    {"123420", "TVMe TVMef", "TVM"},
    {"123450", "SYM", "GTR REV"},
}};

bool lists_name(std::string_view names, std::string_view word) {
  while (!names.empty()) {
    if (io::in_upper_case(std::string(io::take_word(names))) == word) return true;
  }
  return false;
}

/// Numbers the classes of a code from 1 in order of appearance, except that GT's is 0.
std::string renumbered(std::string_view code) {
  std::string seen(1, code.back());
  std::string classes;
  for (const char digit : code) {
    if (seen.find(digit) == std::string::npos) seen += digit;
    classes += static_cast<char>('0' + seen.find(digit));
  }
  return classes;
}

}  // namespace

std::optional<DnaModelName> find_dna_model(std::string_view word) {
  for (const DnaFamily& family : dna_families) {
    for (const bool is_equal : {true, false}) {
      std::string_view names = is_equal ? family.with_equal_frequencies : family.with_counted_frequencies;
      if (!lists_name(names, word)) continue;
      return DnaModelName{std::string(io::take_word(names)), std::string(family.rate_classes), is_equal};
    }
  }
  if (word.starts_with("DNA")) word.remove_prefix(3);
  if (word.size() != 6 || !std::ranges::all_of(word, io::is_digit)) return std::nullopt;
  return DnaModelName{renumbered(word), renumbered(word)};
}

}  // namespace yoke::phylo
