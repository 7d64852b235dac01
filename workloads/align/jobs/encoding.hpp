#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "io/letter_loops.hpp"
#include "jobs/frames.hpp"
#include "kernels/declarations.hpp"
#include "yoke/align/scoring.hpp"

namespace yoke::align {

/// The most ambiguous kind of base in some sequences. The kernels are fastest if a task's model covers no more than the
/// task needs, because they can then compare codes and need not look up scores.
enum class Ambiguity : std::uint8_t { none, unknown_bases, iupac_codes };
inline constexpr std::array all_ambiguities{Ambiguity::none, Ambiguity::unknown_bases, Ambiguity::iupac_codes};

/// Converts letters to the kernels' residue codes, and translates them first where the job asks for it.
class Encoding {
 public:
  /// Throws `InvalidArgument` if the scoring cannot score translated sequences, or if the genetic code does not exist.
  Encoding(const Scoring& scoring, Translate translate, int genetic_code);

  bool translates(Side side) const {
    return side == Side::query ? translates_query(translate_) : translates_target(translate_);
  }
  /// Returns the number of residues that the kernels see of so many letters.
  std::size_t residues(std::size_t letters, Side side) const { return translates(side) ? letters / 3 : letters; }

  /// Throws `BadInput` if `sequence` is too long or has a letter that the scoring does not accept. The message names
  /// `origin`, the record, and the position of the letter.
  void check(const Sequence& sequence, Side side, std::string_view origin) const;

  /// Appends the codes of `letters` in one frame to `codes`, and returns their range there. The letters must have
  /// passed `check`.
  kernels::SequenceRange append(std::string_view letters, Side side, Frame frame,
                                std::vector<kernels::Code>& codes) const;

  Ambiguity ambiguity_of(kernels::Codes codes) const;
  /// Returns a model with the scores and gap costs. The caller must still set its mode and its scratch memory goal.
  kernels::Model model(Ambiguity ambiguity) const;

 private:
  Scoring scoring_;
  Translate translate_;
  int genetic_code_;
  std::string_view letters_;  // by code
  // These give each letter's code, and the code of its complement.
  LetterTable codes_{};
  LetterTable complement_codes_{};
};

}  // namespace yoke::align
