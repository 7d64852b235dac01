// Parses model strings as IQ-TREE and RAxML-NG write them, such as "HKY{4}+F+I{0.2}+G4{0.5}" and
// "HKY{1/4}+FC+IU{0.2}+G4m{0.5}".

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "common/text_input.hpp"
#include "io/characters.hpp"
#include "models/dna_names.hpp"
#include "models/model.hpp"
#include "text/numbers.hpp"
#include "yoke/error.hpp"

namespace yoke::phylo {
namespace {

/// One of the terms that plus signs separate in a model string, such as `G4{0.5}`.
struct ModelTerm {
  std::string word;  ///< In upper case.
  std::vector<double> values;
  bool has_slashes = false;  ///< Whether slashes separate the values, as in RAxML-NG.
};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_protein_gtr(std::string_view word) { return word == "GTR20" || word == "PROTGTR"; }
bool is_lg4(std::string_view word) { return word == "LG4M" || word == "LG4X"; }

std::optional<ProteinMatrix> find_protein_matrix(std::string_view word) {
  return built_in_matrix(word == "JTT-DCMUT" ? "JTTDCMUT" : word);
}

bool is_model_name(std::string_view word) {
  return find_dna_model(word) || is_protein_gtr(word) || is_lg4(word) || find_protein_matrix(word);
}

bool is_model_file(std::string_view path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) && !std::filesystem::is_directory(path, ignored);
}

/// Rewrites two forms that IQ-TREE prints: +I+I+R as +I+R, and MIX{LG4M1,LG4M2,LG4M3,LG4M4}*G4 as LG4M+G4.
std::string simplified(std::string_view text) {
  std::string result(text);
  if (const std::size_t twice = io::in_upper_case(result).find("+I+I+R"); twice != std::string::npos)
    result.erase(twice, 2);
  for (const std::string_view name : {"LG4M", "LG4X"}) {
    const std::string mixture = lg4_as_mixture(name);
    if (io::in_upper_case(result).starts_with(mixture)) result.replace(0, mixture.size(), name);
  }
  if (is_lg4(io::in_upper_case(result.substr(0, result.find_first_of("+*"))))) std::ranges::replace(result, '*', '+');
  return result;
}

/// Reorders the exchangeabilities of amino acids from the upper triangle by rows to the lower one.
std::vector<double> to_lower_triangle(const std::vector<double>& upper) {
  std::vector<double> lower(upper.size());
  auto next = upper.begin();
  for (std::size_t column = 0; column < 20; ++column) {
    for (std::size_t row = column + 1; row < 20; ++row) lower[row * (row - 1) / 2 + column] = *next++;
  }
  return lower;
}

/// Parses one model string: the name of a rate matrix or the path of a PAML file, and then any further terms.
class ModelParser {
 public:
  explicit ModelParser(std::string_view text) : text_(simplified(io::trimmed(text))), rest_(text_) {}

  Model parse() {
    const std::string first_word = next_word();
    if (!take_file()) set_matrix(take_term());
    while (!rest_.empty()) {
      if (!rest_.starts_with('+')) refuse(fmt::format("a + must come before {}", files::excerpt(rest_)));
      rest_.remove_prefix(1);
      const ModelTerm term = take_term();
      add(term);
      if (has(term.word[0]))
        refuse(fmt::format("it has +{} twice", term.word[0] == 'A' ? "ASC" : term.word.substr(0, 1)));
      initials_ += term.word[0];
    }
    if (has('G') && has('R')) refuse("it has both +G and +R; keep one");
    if (has('I') && has('A')) refuse("+ASC is for data without constant sites, so it cannot go with +I; keep one");
    if (model_.matrices.size() > 1) complete_lg4();
    // These three names have equal frequencies in RAxML-NG, and counted ones in IQ-TREE.
    if (is_raxml_ && !has('F') && is_one_of(first_word, {"TIM1", "TIM2", "TIM3"})) add_frequencies({"FE"});
    return model_;
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw InvalidArgument(fmt::format("cannot use the model '{}': {}", text_, cause));
  }

  bool has(char initial) const { return initials_.find(initial) != std::string::npos; }
  std::string_view next_spelling() const { return rest_.substr(0, rest_.find_first_of("+{")); }
  std::string next_word() const { return io::in_upper_case(std::string(io::trimmed(next_spelling()))); }

  /// Reads the PAML file that the string begins with, or returns false if it begins with a built-in name. A path may
  /// contain plus signs, so each prefix that ends before one is tried.
  bool take_file() {
    if (is_model_name(next_word())) return take_file_in_braces();
    for (std::size_t end = 0; end != std::string_view::npos;) {
      end = text_.find('+', end + 1);
      const std::string path = text_.substr(0, end);
      if (!is_model_file(path)) continue;
      rest_.remove_prefix(path.size());
      set_protein(path, {read_paml(path)});
      return true;
    }
    refuse(
        "it begins with neither a PAML file nor the name of a reversible model of DNA or proteins, such as JC, HKY, "
        "TPM2u, GTR, LG, WAG, mtREV or Q.pfam");
  }

  /// Reads RAxML-NG's form PROTGTR{path}.
  bool take_file_in_braces() {
    const std::size_t open = next_spelling().size();
    const std::size_t close = rest_.find('}');
    if (!is_protein_gtr(next_word()) || !rest_.substr(open).starts_with('{') || close == std::string_view::npos)
      return false;
    const std::string path(rest_.substr(open + 1, close - open - 1));
    if (!is_model_file(path)) return false;
    rest_.remove_prefix(close + 1);
    set_protein(path, {read_paml(path)});
    return true;
  }

  ModelTerm take_term() {
    ModelTerm term{next_word()};
    rest_.remove_prefix(next_spelling().size());
    take_values(term);
    return term;
  }

  void take_values(ModelTerm& term) {
    if (!rest_.starts_with('{')) return;
    if (rest_.find('}') == std::string_view::npos) refuse("a } is missing");
    while (!rest_.starts_with('}')) {
      term.has_slashes = term.has_slashes || rest_.starts_with('/');
      rest_.remove_prefix(1);
      const std::string_view number = rest_.substr(0, rest_.find_first_of(",/}"));
      rest_.remove_prefix(number.size());
      const std::optional<double> value = parse_number<double>(io::trimmed(number));
      if (!value) refuse(fmt::format("{} is no number", files::excerpt(number)));
      term.values.push_back(*value);
    }
    rest_ = io::trimmed(rest_.substr(1));
  }

  void check_values(const ModelTerm& term, std::size_t count, double min, double max) const {
    if (term.values.size() != count) {
      refuse(fmt::format("{} takes {} value{}, not {}", term.word, count, count == 1 ? "" : "s", term.values.size()));
    }
    for (const double value : term.values) {
      if (value >= min && value <= max) continue;
      refuse(fmt::format("{} has the value {}; it must be from {} to {}", term.word, value, min, max));
    }
  }

  /// Returns the term's `count` values as fixed parameters or, if it gives none, free ones that start at `guess`.
  ParameterGroup parameters(const ModelTerm& term, std::size_t count, double guess, double min, double max) const {
    if (term.values.empty()) return {std::vector(count, guess), count > 0};
    check_values(term, count, min, max);
    return {term.values};
  }

  /// Divides the term's rates by the one at `index`, which is the rate of the pair `states`, and removes that one.
  void make_relative(ModelTerm& term, std::size_t index, std::string_view states) const {
    const double unit = term.values[index];
    if (!(unit > 0)) refuse(fmt::format("the rate of {} must be positive", states));
    term.values.erase(term.values.begin() + static_cast<std::ptrdiff_t>(index));
    for (double& value : term.values) value /= unit;
  }

  void set_matrix(const ModelTerm& term) {
    if (const std::optional<DnaModelName> dna = find_dna_model(term.word)) return set_dna(*dna, term);
    if (is_protein_gtr(term.word)) return set_protein_gtr(term);
    check_values(term, 0, 0, 0);
    if (!is_lg4(term.word)) {
      const ProteinMatrix matrix = *find_protein_matrix(term.word);
      return set_protein(matrix.name, {matrix});
    }
    std::vector<ProteinMatrix> matrices;
    for (const char number : {'1', '2', '3', '4'}) matrices.push_back(*built_in_matrix(term.word + number));
    set_protein(term.word, std::move(matrices));
  }

  void set_dna(const DnaModelName& dna, ModelTerm term) {
    model_.name = dna.name;
    model_.rate_classes = dna.rate_classes;
    const std::size_t count = std::ranges::max(dna.rate_classes) - '0';
    if (count > 0 && term.values.size() == count + 1) {
      // The rate of GT is given too. IQ-TREE has it last, and RAxML-NG where its class first appears.
      const std::string before = '0' + dna.rate_classes.substr(0, dna.rate_classes.find('0'));
      make_relative(term, term.has_slashes ? std::ranges::max(before) - '0' : count, "GT");
      is_raxml_ = term.has_slashes;
    }
    model_.rates = parameters(term, count, 1, 0, 1e9);
    model_.frequencies = {std::vector(4, 0.25)};
    model_.counting = dna.has_equal_frequencies ? Counting::none : Counting::as_iqtree;
    // IQ-TREE 2.0 takes TPM2 and TPM3 to have counted frequencies, unless it is told otherwise.
    model_.writes_frequencies = !dna.has_equal_frequencies || dna.name.starts_with("TPM");
  }

  void set_protein(std::string name, std::vector<ProteinMatrix> matrices) {
    model_.name = std::move(name);
    model_.type = DataType::protein;
    model_.matrices = std::move(matrices);
  }

  void set_protein_gtr(ModelTerm term) {
    set_protein("GTR20", {});
    add_frequencies({"F"});
    const bool is_free = term.values.empty();
    if (is_free) term.values = built_in_matrix("LG")->exchangeabilities;
    if (term.values.size() == pairs_of_amino_acids) {
      if (!is_free && term.word == "PROTGTR") term.values = to_lower_triangle(term.values);
      make_relative(term, pairs_of_amino_acids - 1, "YV");
    } else if (term.word == "PROTGTR") {
      check_values(term, pairs_of_amino_acids, 0, 1e9);
    }
    check_values(term, pairs_of_amino_acids - 1, 0, 1e9);
    model_.rates = {term.values, is_free};
  }

  /// LG4M implies four gamma categories, and LG4X four free ones.
  void complete_lg4() {
    if (!has('G') && !has('R')) add({model_.name == "LG4M" ? "G4" : "R4"});
    if (model_.categories != 4) refuse(fmt::format("{} needs 4 rate categories, one for each matrix", model_.name));
  }

  void add_frequencies(const ModelTerm& term) {
    if (term.word == "FU" && term.values.empty() && !model_.matrices.empty()) return;  // the matrix's own
    const bool is_equal = term.word == "FQ" || term.word == "FE";
    model_.writes_frequencies = true;
    model_.counting = Counting::none;
    if (term.values.empty() && term.word != "FU") {
      model_.frequencies = {normalized(std::vector(model_.states(), 1.0)), term.word == "FO"};
      if (!is_equal) model_.counting = term.word == "FC" ? Counting::as_raxml : Counting::as_iqtree;
      return;
    }
    check_values(term, is_equal ? 0 : model_.states(), 0, 1);
    const double sum = std::reduce(term.values.begin(), term.values.end());
    if (std::abs(sum - 1) > 0.02) refuse(fmt::format("its frequencies add up to {:g}, and not to 1", sum));
    model_.frequencies = {normalized(term.values)};
  }

  void add_invariable(const ModelTerm& term) {
    is_raxml_ = is_raxml_ || term.word != "I";
    if (term.word != "I") check_values(term, term.word == "IU" ? 1 : 0, 0, 1);
    model_.invariable = parameters(term, 1, 0.1, 0, 0.999999);
    model_.counts_invariable = term.word == "IC";
    if (model_.counts_invariable) model_.invariable.is_free = false;
  }

  void set_categories(char initial, std::string_view digits) {
    constexpr unsigned category_limit = 256;
    model_.categories = digits.empty() ? 4 : parse_number<unsigned>(digits).value_or(0);
    if (model_.categories == 0 || model_.categories > category_limit) {
      refuse(fmt::format("+{} must have 1 to {} categories", initial, category_limit));
    }
  }

  void add_free_rates(const ModelTerm& term) {
    const std::size_t count = model_.categories;
    std::vector<double>& rates = model_.category_rates.values;
    std::vector<double>& weights = model_.category_weights.values;
    weights.assign(count, 1);
    if (term.values.empty()) {
      // The rates start at quantiles of an exponential distribution.
      for (std::size_t i = 0; i < count; ++i)
        rates.push_back(-std::log1p(-(static_cast<double>(i) + 0.5) / model_.categories));
      model_.category_rates.is_free = model_.category_weights.is_free = true;
    } else if (rest_.starts_with('{') || (term.has_slashes && term.values.size() == count)) {
      // RAxML-NG lists the rates, and then perhaps the weights.
      is_raxml_ = true;
      check_values(term, count, 0, 1e6);
      rates = term.values;
      ModelTerm second{"the list of weights"};
      take_values(second);
      weights = parameters(second, count, 1, 0, 1e6).values;
    } else {
      // IQ-TREE lists each weight before its rate. The weights leave out the invariable sites.
      check_values(term, 2 * count, 0, 1e6);
      for (std::size_t i = 0; i < count; ++i) {
        weights[i] = term.values[2 * i];
        rates.push_back(term.values[2 * i + 1]);
      }
      const double sum = std::reduce(weights.begin(), weights.end());
      if (sum > 1.02) refuse(fmt::format("the weights of +R add up to {:g}; write each weight before its rate", sum));
    }
    if (std::inner_product(weights.begin(), weights.end(), rates.begin(), 0.0) < 1e-100) {
      refuse("+R needs a category whose weight and rate are above 0");
    }
    normalize_categories(model_);
  }

  void add_ascertainment(const ModelTerm& term) {
    is_raxml_ = is_raxml_ || term.word != "ASC";
    model_.ascertainment = term.word == "ASC_FELS"   ? Ascertainment::felsenstein
                           : term.word == "ASC_STAM" ? Ascertainment::stamatakis
                                                     : Ascertainment::lewis;
    check_values(term, term.word == "ASC_FELS" ? 1 : term.word == "ASC_STAM" ? model_.states() : 0, 0, 1e12);
    model_.constant_sites = term.values;
  }

  /// Without a value, +B only says that the partition's rate may be fitted, as it may anyway.
  void add_length_factor(const ModelTerm& term) {
    is_raxml_ = true;
    if (term.values.empty() && term.word != "BU") return;
    check_values(term, 1, 1e-6, 1e6);
    model_.length_factor = term.values[0];
  }

  void add(const ModelTerm& term) {
    const std::string_view word = term.word;
    if (is_one_of(word, {"F", "FC", "FE", "FO", "FQ", "FU"})) return add_frequencies(term);
    if (is_one_of(word, {"I", "IC", "IO", "IU"})) return add_invariable(term);
    if (is_one_of(word, {"ASC", "ASC_LEWIS", "ASC_FELS", "ASC_STAM"})) return add_ascertainment(term);
    if (is_one_of(word, {"B", "BO", "BU"})) return add_length_factor(term);
    const std::size_t digits_end = std::min(word.find_first_not_of("0123456789", 1), word.size());
    const std::string_view suffix = word.substr(digits_end);
    const bool is_gamma = word.starts_with('G') && is_one_of(suffix, {"", "M", "A"});
    if (!is_gamma && !(word.starts_with('R') && suffix.empty())) {
      refuse(fmt::format("+{} is none of +F, +FQ, +FO, +I, +Gn, +Rn and +ASC, or RAxML-NG's forms of them", word));
    }
    set_categories(word[0], word.substr(1, digits_end - 1));
    if (!is_gamma) return add_free_rates(term);
    is_raxml_ = is_raxml_ || !suffix.empty();
    model_.uses_medians = suffix == "A";
    model_.alpha = parameters(term, 1, 1, 1e-3, 1e6);
  }

  const std::string text_;
  std::string_view rest_;
  std::string initials_;   ///< The first letter of each term so far.
  bool is_raxml_ = false;  ///< Whether the string has a form that only RAxML-NG uses.
  Model model_;
};

}  // namespace

Model parse_model(std::string_view text) { return ModelParser(text).parse(); }

bool looks_like_model(std::string_view text) {
  if (text.find('{') != std::string_view::npos) return true;
  const std::string_view start = io::trimmed(text.substr(0, text.find_first_of("+*")));
  return is_model_name(io::in_upper_case(std::string(start))) || is_model_file(start);
}

}  // namespace yoke::phylo
