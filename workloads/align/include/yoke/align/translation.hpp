#pragma once

// Translates nucleotides into amino acids.

#include <cstdint>
#include <string>
#include <string_view>

#include "yoke/export.h"

namespace yoke::align {

/// Which sequences of a job are translated before they are aligned: the queries as in blastx, the targets as in
/// tblastn, or both as in tblastx.
enum class Translate : std::uint8_t { none, query, target, both };

constexpr bool translates_query(Translate which) { return which == Translate::query || which == Translate::both; }
constexpr bool translates_target(Translate which) { return which == Translate::target || which == Translate::both; }

/// Returns the amino acids of the whole codons in `bases`, with `*` for a stop.
///
/// A codon with IUPAC codes gives X, unless all codons that it allows agree. `genetic_code` is the number of one of
/// NCBI's tables. Throws `InvalidArgument` if there is no such table.
YOKE_API std::string translate(std::string_view bases, int genetic_code = 1);

}  // namespace yoke::align
