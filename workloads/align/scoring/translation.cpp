#include "yoke/align/translation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "scoring/letters.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

/// The amino acids of the standard code, for the codons AAA, AAC, AAG, AAT, ACA and so on.
constexpr std::string_view standard_code = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF";

/// One of NCBI's genetic codes, as the codons in which it differs from the standard code. Where a codon is a stop only
/// at the end of a gene, as in the tables 27, 28 and 31, it has its amino acid.
struct GeneticCode {
  int number;
  std::string_view differences;
};

constexpr std::array<GeneticCode, 27> genetic_codes{{
    {1, ""},
    {2, "AGA=* AGG=* ATA=M TGA=W"},
    {3, "ATA=M CTA=T CTC=T CTG=T CTT=T TGA=W"},
    {4, "TGA=W"},
    {5, "AGA=S AGG=S ATA=M TGA=W"},
    {6, "TAA=Q TAG=Q"},
    {9, "AAA=N AGA=S AGG=S TGA=W"},
    {10, "TGA=C"},
    {11, ""},
    {12, "CTG=S"},
    {13, "AGA=G AGG=G ATA=M TGA=W"},
    {14, "AAA=N AGA=S AGG=S TAA=Y TGA=W"},
    {15, "TAG=Q"},
    {16, "TAG=L"},
    {21, "AAA=N AGA=S AGG=S ATA=M TGA=W"},
    {22, "TAG=L TCA=*"},
    {23, "TTA=*"},
    {24, "AGA=S AGG=K TGA=W"},
    {25, "TGA=G"},
    {26, "CTG=A"},
    {27, "TAA=Q TAG=Q TGA=W"},
    {28, "TAA=Q TAG=Q TGA=W"},
    {29, "TAA=Y TAG=Y"},
    {30, "TAA=E TAG=E"},
    {31, "TAA=E TAG=E TGA=W"},
    {32, "TAG=W"},
    {33, "AGA=S AGG=K TAA=Y TGA=W"},
}};

/// The amino acid of each codon, indexed by the three `bases_allowed` sets of four bits each.
using CodonTable = std::array<char, 1 << 12>;

CodonTable make_codon_table(const GeneticCode& code) {
  constexpr std::string_view bases = "ACGT";
  std::string amino_acids(standard_code);
  for (std::size_t at = 0; at < code.differences.size(); at += std::string_view("AAA=K ").size()) {
    const std::string_view change = code.differences.substr(at);
    amino_acids[16 * bases.find(change[0]) + 4 * bases.find(change[1]) + bases.find(change[2])] = change[4];
  }

  CodonTable table{};
  for (unsigned sets = 0; sets < table.size(); ++sets) {
    char agreed = 0;
    for (unsigned codon = 0; codon < amino_acids.size(); ++codon) {
      const unsigned bits = 0x100U << (codon / 16) | 0x10U << (codon / 4 % 4) | 1U << (codon % 4);
      if ((sets & bits) == bits) agreed = agreed == 0 || agreed == amino_acids[codon] ? amino_acids[codon] : 'X';
    }
    table[sets] = agreed == 0 ? 'X' : agreed;
  }
  return table;
}

const CodonTable& codon_table(int number) {
  const auto* code = std::ranges::find(genetic_codes, number, &GeneticCode::number);
  if (code == genetic_codes.end()) {
    throw InvalidArgument(
        fmt::format("there is no genetic code {}; NCBI's tables are 1 to 6, 9 to 16, and 21 to 33", number));
  }
  static std::array<std::once_flag, genetic_codes.size()> made;
  static std::array<CodonTable, genetic_codes.size()> tables;
  const auto index = static_cast<std::size_t>(code - genetic_codes.begin());
  std::call_once(made[index], [&] { tables[index] = make_codon_table(*code); });
  return tables[index];
}

}  // namespace

std::string translate(std::string_view bases, int genetic_code) {
  const CodonTable& table = codon_table(genetic_code);
  std::string protein(bases.size() / 3, 'X');
  for (std::size_t i = 0; i < protein.size(); ++i) {
    const char* codon = &bases[3 * i];
    protein[i] = table[bases_allowed(codon[0]) << 8 | bases_allowed(codon[1]) << 4 | bases_allowed(codon[2])];
  }
  return protein;
}

}  // namespace yoke::align
