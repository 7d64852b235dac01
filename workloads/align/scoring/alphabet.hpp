#pragma once

#include <optional>

#include "yoke/align/scoring.hpp"

namespace yoke::align {

/// Returns the alphabet of a job: the one that the user's options have `implied`, or else the one that the samples look
/// like. Throws `BadInput` where bases would be read as amino acids, unless the user has named the alphabet.
Alphabet choose_alphabet(const ScoringChoice& choice, std::optional<Alphabet> implied, const SampledSource& queries,
                         const SampledSource& targets);

}  // namespace yoke::align
