#include "io/aligned_letters.hpp"

#include <algorithm>

#include "io/letter_loops.hpp"
#include "yoke/align/translation.hpp"

namespace yoke::align {
namespace {

/// Returns `letters` on the given strand, and translated unless `frame` is 0.
std::string as_aligned(std::string letters, bool reverse, int frame, int genetic_code) {
  if (reverse) letters = reverse_complement(letters);
  return frame == 0 ? letters : translate(letters, genetic_code);
}

bool is_ambiguous_anywhere(std::string_view letters) {
  static constexpr LetterTable is_ambiguous = [] {
    LetterTable table{};
    table.fill(1);
    for (const char base : std::string_view("ACGTUacgtu")) table[base] = 0;
    return table;
  }();
  return highest_value(is_ambiguous, letters) != 0;
}

}  // namespace

std::string letters_around(std::string_view letters, std::size_t begin, std::size_t end) {
  std::string part(letters.substr(std::min(begin, letters.size()), end - begin));
  const std::size_t missing = end - begin - part.size();
  if (missing > 0) part += letters.substr(end - letters.size() - missing, missing);
  return part;
}

AlignedRows rows_of_cigar(const Hit& hit) {
  const Alignment& found = hit.alignment;
  const std::string query = as_aligned(letters_around(hit.query->letters, found.query_begin, found.query_end),
                                       found.query_is_reversed(), found.query_frame, found.genetic_code);
  const std::string target = as_aligned(letters_around(hit.target->letters, found.target_begin, found.target_end),
                                        found.target_frame < 0, found.target_frame, found.genetic_code);
  const auto with_gaps = [&](std::string_view letters, Edit gap) {
    std::string row;
    row.reserve(letters.size() + found.cigar.size());
    for (const CigarRun& run : found.cigar) {
      if (run.edit == gap) {
        row.append(run.length, '-');
      } else {
        row += letters.substr(0, run.length);
        letters = letters.substr(run.length);
      }
    }
    return row;
  };
  return {with_gaps(query, Edit::deletion), with_gaps(target, Edit::insertion)};
}

bool has_ambiguous_bases(const Hit& hit) {
  const auto is_ambiguous = [](std::string_view letters, std::size_t begin, std::size_t end) {
    return is_ambiguous_anywhere(letters.substr(begin, end - begin)) ||
           (end > letters.size() && is_ambiguous_anywhere(letters.substr(0, end - letters.size())));
  };
  const Alignment& found = hit.alignment;
  return is_ambiguous(hit.query->letters, found.query_begin, found.query_end) ||
         is_ambiguous(hit.target->letters, found.target_begin, found.target_end);
}

}  // namespace yoke::align
