// Encodes an alignment's letters as the kernels' codes, merges equal columns, and lays the result out in tiles.

#include "jobs/patterns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <unordered_map>

#include "common/text_input.hpp"
#include "engine/program_builder.hpp"

namespace yoke::phylo {
namespace {

/// The letters of one data type: those for single states, for missing data, and for ambiguous sets of states.
struct Alphabet {
  std::string_view name;
  std::string_view states;
  std::string_view missing;
  /// Each entry is an ambiguity letter, followed by the states that it allows.
  std::vector<std::string_view> sets;
};

Alphabet alphabet_of(DataType type) {
  if (type == DataType::protein) return {"protein", "ARNDCQEGHILKMFPSTWYV", "-?.~X*UO", {"BND", "ZQE", "JIL"}};
  return {"DNA", "ACGT", "-?.~NX", {"UT", "RAG", "YCT", "SCG", "WAT", "KGT", "MAC", "BCGT", "DAGT", "HACT", "VACG"}};
}

/// A table with an entry for each value of a `char`.
template <class T>
struct ByLetter : std::array<T, 256> {
  T& operator()(char letter) { return (*this)[static_cast<unsigned char>(letter)]; }
  T operator()(char letter) const { return (*this)[static_cast<unsigned char>(letter)]; }
};

constexpr std::uint8_t no_code = UINT8_MAX;

ByLetter<std::size_t> count_letters(const Alignment& alignment) {
  check_is_rectangular(alignment);
  ByLetter<std::size_t> counts{};
  for (const std::string& row : alignment.rows) {
    for (const char letter : row) ++counts(letter);
  }
  return counts;
}

/// Throws `BadInput` if the alignment is not of the model's type. Every DNA letter is also an amino acid, so a check of
/// the letters alone would let DNA pass under a protein model.
void check_type(const Alignment& alignment, const ByLetter<std::size_t>& counts, DataType type) {
  const auto count_of = [&](std::string_view letters) {
    return std::transform_reduce(letters.begin(), letters.end(), std::size_t{0}, std::plus(), counts);
  };
  const std::size_t bases = count_of("ACGTU");
  const bool looks_like_dna = bases >= 100 && bases > 100 * count_of("EFILPQ");
  const DataType found = alignment.declared_type.value_or(looks_like_dna ? DataType::dna : type);
  if (found == type) return;
  throw BadInput(fmt::format("{} holds {}, but the model is for {}", alignment.origin, alphabet_of(found).name,
                             alphabet_of(type).name));
}

/// Returns the code of each letter, and appends the ambiguous sets to `state_sets`. Only the sets that occur in the
/// alignment get a code, because each code adds a column to every transition matrix.
ByLetter<std::uint8_t> assign_codes(const Alphabet& alphabet, const ByLetter<std::size_t>& counts,
                                    std::vector<double>& state_sets) {
  ByLetter<std::uint8_t> codes{};
  codes.fill(no_code);
  std::uint8_t next = 0;
  for (const char state : alphabet.states) codes(state) = next++;
  for (const char letter : alphabet.missing) codes(letter) = next;
  for (const std::string_view set : alphabet.sets) {
    if (counts(set[0]) == 0) continue;
    if (set.size() == 2) {
      codes(set[0]) = codes(set[1]);
      continue;
    }
    codes(set[0]) = ++next;
    for (const char state : alphabet.states) state_sets.push_back(set.find(state, 1) == std::string_view::npos ? 0 : 1);
  }
  return codes;
}

std::size_t number_of_site(const Alignment& alignment, std::size_t column) {
  return column < alignment.site_numbers.size() ? alignment.site_numbers[column] : column + 1;
}

void check_letters(const Alignment& alignment, const Alphabet& alphabet, const ByLetter<std::uint8_t>& codes) {
  for (std::size_t taxon = 0; taxon < alignment.rows.size(); ++taxon) {
    const std::string& row = alignment.rows[taxon];
    const auto bad = std::ranges::find(row, no_code, codes);
    if (bad == row.end()) continue;
    throw BadInput(fmt::format("{}: sequence {} has {} at site {}; that is no letter of {}, which the model is for",
                               alignment.origin, files::excerpt(alignment.names[taxon]), files::excerpt({&*bad, 1}),
                               number_of_site(alignment, bad - row.begin()), alphabet.name));
  }
}

/// Estimates the state frequencies by some rounds of expectation maximisation from equal ones.
std::vector<double> estimate_frequencies(const std::vector<double>& code_counts, const std::vector<double>& state_sets,
                                         std::size_t states, int rounds) {
  const auto allows = [&](std::size_t code, std::size_t state) -> double {
    if (code > states) return state_sets[(code - states - 1) * states + state];
    return code == state || code == states ? 1 : 0;
  };
  const double total = std::reduce(code_counts.begin(), code_counts.end());
  std::vector<double> frequencies(states, 1.0 / static_cast<double>(states));
  for (int round = 0; round < rounds && total > 0; ++round) {
    std::vector<double> next(states);
    for (std::size_t code = 0; code < code_counts.size(); ++code) {
      double allowed = 0;
      for (std::size_t state = 0; state < states; ++state) allowed += allows(code, state) * frequencies[state];
      for (std::size_t state = 0; state < states && code_counts[code] > 0; ++state) {
        next[state] += code_counts[code] / total * allows(code, state) * frequencies[state] / allowed;
      }
    }
    frequencies = next;
  }
  return frequencies;
}

/// Returns the distinct columns, numbered in order of first occurrence, and appends each site's to `pattern_of_site`.
std::unordered_map<std::string, std::uint32_t> distinct_columns(const Alignment& alignment,
                                                                const ByLetter<std::uint8_t>& codes,
                                                                std::vector<std::uint32_t>& pattern_of_site) {
  const std::size_t sites = alignment.rows[0].size();
  std::unordered_map<std::string, std::uint32_t> numbers;
  // Transpose 64 columns at a time, so that each row is read a whole cache line at once.
  std::vector<std::string> columns(std::min<std::size_t>(sites, 64), std::string(alignment.rows.size(), 0));
  for (std::size_t first = 0; first < sites; first += columns.size()) {
    const std::size_t count = std::min(columns.size(), sites - first);
    for (std::size_t taxon = 0; taxon < alignment.rows.size(); ++taxon) {
      const char* letters = &alignment.rows[taxon][first];
      for (std::size_t i = 0; i < count; ++i) columns[i][taxon] = static_cast<char>(codes(letters[i]));
    }
    for (std::size_t i = 0; i < count; ++i) {
      pattern_of_site.push_back(numbers.try_emplace(columns[i], numbers.size()).first->second);
    }
  }
  return numbers;
}

/// Returns for each pattern the number of states that all its taxa allow.
std::vector<unsigned> count_common_states(const Patterns& patterns) {
  using kernels::tile_patterns;
  const kernels::ProgramShape& shape = patterns.shape;
  const std::uint32_t all_states = (1U << shape.states) - 1;
  std::vector<std::uint32_t> allowed(shape.codes);  // a bit for each state
  allowed[shape.states] = all_states;
  for (std::size_t state = 0; state < shape.states; ++state) allowed[state] = 1U << state;
  for (std::size_t i = 0; i < patterns.state_sets.size(); ++i) {
    if (patterns.state_sets[i] > 0) allowed[shape.states + 1 + i / shape.states] |= 1U << i % shape.states;
  }
  std::vector<unsigned> counts;
  for (std::size_t pattern = 0; pattern < patterns.count; ++pattern) {
    const std::byte* own =
        &patterns.tile_data[pattern / tile_patterns * shape.tile_data_bytes() + pattern % tile_patterns];
    std::uint32_t common = all_states;
    for (std::size_t tip = 0; tip < shape.tips && common != 0; ++tip) {
      common &= allowed[static_cast<std::size_t>(own[kernels::ProgramShape::tip_offset(tip)])];
    }
    counts.push_back(std::popcount(common));
  }
  return counts;
}

}  // namespace

void check_is_rectangular(const Alignment& alignment) {
  if (alignment.rows.empty() || alignment.rows[0].empty() || alignment.names.size() != alignment.rows.size()) {
    throw BadInput(fmt::format("{} needs sequences with letters, and a name for each", alignment.origin));
  }
  for (const std::string& row : alignment.rows) {
    if (row.size() != alignment.rows[0].size()) throw BadInput(alignment.origin + " has sequences of unequal length");
  }
}

Patterns::Patterns(const Alignment& alignment, DataType type) {
  using kernels::tile_patterns;
  const Alphabet alphabet = alphabet_of(type);
  const ByLetter<std::size_t> counts = count_letters(alignment);
  check_type(alignment, counts, type);
  const ByLetter<std::uint8_t> codes = assign_codes(alphabet, counts, state_sets);
  check_letters(alignment, alphabet, codes);
  const auto columns = distinct_columns(alignment, codes, pattern_of_site);
  count = columns.size();
  sites = pattern_of_site.size();
  shape.states = alphabet.states.size();
  shape.codes = shape.states + 1 + state_sets.size() / shape.states;
  shape.tips = alignment.rows.size();
  shape.tiles = tiles_for(count);
  shape.last_tile_patterns = patterns_in_last_tile(count);

  std::vector<double> code_counts(shape.codes);
  for (std::size_t letter = 0; letter < codes.size(); ++letter) {
    if (counts[letter] > 0) code_counts[codes[letter]] += static_cast<double>(counts[letter]);
  }
  for (const std::string& row : alignment.rows) {
    has_data.push_back(row.find_first_not_of(alphabet.missing) != std::string::npos);
    if (!has_data.back()) code_counts[shape.states] -= static_cast<double>(sites);
  }
  // IQ-TREE stops after eight rounds, in which the missing data of the taxa that it keeps takes part.
  frequencies = estimate_frequencies(code_counts, state_sets, shape.states, 8);
  code_counts[shape.states] = 0;
  evenly_shared_frequencies = estimate_frequencies(code_counts, state_sets, shape.states, 1);

  tile_data.resize(shape.tiles * shape.tile_data_bytes());
  weights.resize(std::size_t{shape.tiles} * tile_patterns);
  for (const std::uint32_t pattern : pattern_of_site) ++weights[pattern];
  for (std::size_t tile = 0; tile < shape.tiles; ++tile) {
    std::memcpy(&tile_data[tile * shape.tile_data_bytes()], &weights[tile * tile_patterns],
                kernels::ProgramShape::tip_offset(0));
  }
  for (const auto& [column, pattern] : columns) {
    std::byte* own = &tile_data[pattern / tile_patterns * shape.tile_data_bytes() + pattern % tile_patterns];
    for (std::size_t tip = 0; tip < shape.tips; ++tip)
      own[kernels::ProgramShape::tip_offset(tip)] = static_cast<std::byte>(column[tip]);
  }
}

std::vector<std::byte> Patterns::constant_tile(std::span<const double> own_weights) const {
  std::vector<std::byte> tile(shape.tile_data_bytes());
  std::memcpy(tile.data(), own_weights.data(), own_weights.size_bytes());
  for (std::size_t tip = 0; tip < shape.tips; ++tip) {
    for (std::size_t state = 0; state < shape.states; ++state) {
      tile[kernels::ProgramShape::tip_offset(tip) + state] =
          static_cast<std::byte>(has_data[tip] ? state : shape.states);
    }
  }
  return tile;
}

double share_of_constant_sites(const Patterns& patterns) {
  const std::vector<unsigned> common = count_common_states(patterns);
  double constant = 0;
  double with_data = 0;
  for (const std::uint32_t pattern : patterns.pattern_of_site) {
    constant += common[pattern] == 1 ? 1 : 0;
    with_data += common[pattern] < patterns.shape.states ? 1 : 0;
  }
  return constant / std::max(with_data, 1.0);
}

void check_no_constant_sites(const Patterns& patterns, const Alignment& alignment) {
  const std::vector<unsigned> common = count_common_states(patterns);
  const auto is_constant = [&](std::uint32_t pattern) { return common[pattern] > 0; };
  const std::vector<std::uint32_t>& sites = patterns.pattern_of_site;
  const auto first = std::ranges::find_if(sites, is_constant);
  if (first == sites.end()) return;
  throw BadInput(fmt::format(
      "{}: +ASC allows no constant sites, but finds {}, starting with site {}; remove them, or +ASC. A site counts as "
      "constant if all its letters have a state in common, as A, R and N do",
      alignment.origin, std::ranges::count_if(sites, is_constant), number_of_site(alignment, first - sites.begin())));
}

}  // namespace yoke::phylo
