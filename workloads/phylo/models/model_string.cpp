// Parses and formats model strings in IQ-TREE's syntax, such as "HKY{4}+F+I{0.2}+G4{0.5}".

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "common/text_input.hpp"
#include "models/model.hpp"
#include "models/paml.hpp"
#include "text/numbers.hpp"
#include "yoke/error.hpp"

namespace yoke::phylo {
namespace {

/// Two names of DNA models that have the same `Model::rate_classes`, and differ only in their frequencies.
struct DnaFamily {
  std::string_view rate_classes;
  std::string_view with_equal_frequencies;
  std::string_view with_counted_frequencies;
};

constexpr std::array<DnaFamily, 14> dna_families{{{"000000", "JC", "F81"},
                                                  {"000000", "JC69", "F81"},
                                                  {"010010", "K80", "HKY"},
                                                  {"010010", "K2P", "HKY85"},
                                                  {"010020", "TNE", "TN"},
                                                  {"010020", "TRNEF", "TN93"},
                                                  {"010020", "TNEF", "TRN"},
                                                  {"012210", "K81", "K81U"},
                                                  {"012210", "K3P", "K3PU"},
                                                  {"012230", "TIME", "TIM"},
                                                  {"121030", "TIM2E", "TIM2"},
                                                  {"120130", "TIM3E", "TIM3"},
                                                  {"123420", "TVME", "TVM"},
                                                  {"123450", "SYM", "GTR"}}};

/// One of the terms that plus signs separate in a model string, such as `G4{0.5}`.
struct ModelTerm {
  std::string word;  ///< In upper case.
  std::vector<double> values;
};

/// Parses one model string: the name of a rate matrix or the path of a PAML file, and then any +F, +I and +G terms.
class ModelParser {
 public:
  explicit ModelParser(std::string_view text) : text_(text), rest_(text) {}

  Model parse() {
    if (!take_file()) set_matrix(take_term());
    std::string seen;
    while (!rest_.empty()) {
      if (!rest_.starts_with('+')) refuse(fmt::format("a + must come before {}", files::excerpt(rest_)));
      rest_.remove_prefix(1);
      const ModelTerm term = take_term();
      add(term);
      if (seen.find(term.word[0]) != std::string::npos) refuse(fmt::format("it has +{} twice", term.word[0]));
      seen += term.word[0];
    }
    return model_;
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw InvalidArgument(fmt::format("cannot use the model '{}': {}", text_, cause));
  }

  std::string next_word() const {
    std::string word(rest_.substr(0, rest_.find_first_of("+{")));
    for (char& letter : word) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    return word;
  }

  static const DnaFamily* find_family(std::string_view word) {
    const auto* family = std::ranges::find_if(dna_families, [&](const DnaFamily& each) {
      return word == each.with_equal_frequencies || word == each.with_counted_frequencies;
    });
    return family == dna_families.end() ? nullptr : family;
  }

  /// Reads the PAML file that the string begins with, or returns false if it begins with a built-in name. A path may
  /// contain plus signs, so each prefix that ends before one is tried.
  bool take_file() {
    if (find_family(next_word()) != nullptr || built_in_matrix(next_word())) return false;
    for (std::size_t end = 0; end != std::string_view::npos;) {
      end = text_.find('+', end + 1);
      model_.name = text_.substr(0, end);
      std::error_code ignored;
      if (!std::filesystem::exists(model_.name, ignored) || std::filesystem::is_directory(model_.name)) continue;
      rest_.remove_prefix(model_.name.size());
      set_protein(read_paml(model_.name));
      return true;
    }
    refuse("it begins with neither a PAML file nor JC, K80, F81, HKY, TN, K81, TIM, TVM, SYM, GTR, LG, WAG or JTT");
  }

  ModelTerm take_term() {
    ModelTerm term{next_word()};
    rest_.remove_prefix(term.word.size());
    if (!rest_.starts_with('{')) return term;
    if (rest_.find('}') == std::string_view::npos) refuse("a } is missing");
    while (!rest_.starts_with('}')) {
      rest_.remove_prefix(rest_.find_first_not_of(' ', 1));
      std::string_view number = rest_.substr(0, rest_.find_first_of(",/}"));
      rest_.remove_prefix(number.size());
      number = number.substr(0, number.find_last_not_of(' ') + 1);
      const std::optional<double> value = parse_number<double>(number);
      if (!value) refuse(fmt::format("{} is no number", files::excerpt(number)));
      term.values.push_back(*value);
    }
    rest_.remove_prefix(1);
    return term;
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

  void set_protein(const ProteinMatrix& matrix) {
    model_.type = DataType::protein;
    model_.exchangeabilities = matrix.exchangeabilities;
    set_frequencies(matrix.frequencies);
  }

  void set_matrix(ModelTerm term) {
    model_.name = term.word;
    const DnaFamily* family = find_family(term.word);
    if (!family) {
      check_values(term, 0, 0, 0);
      return set_protein(*built_in_matrix(term.word));
    }
    model_.rate_classes = family->rate_classes;
    const std::size_t count = *std::ranges::max_element(family->rate_classes) - '0';
    if (count == 5 && term.values.size() == 6) {  // the rate of GT is given too, so scale it to 1
      if (!(term.values.back() > 0)) refuse("the rate of GT must be positive");
      for (double& value : term.values) value /= term.values.back();
      term.values.pop_back();
    }
    model_.rates = parameters(term, count, 1, 0, 1e6);
    set_frequencies(std::vector(4, 1.0));
    model_.writes_frequencies = model_.counts_frequencies = term.word == family->with_counted_frequencies;
  }

  void set_frequencies(std::vector<double> values) {
    const double sum = std::reduce(values.begin(), values.end());
    for (double& value : values) value /= sum;
    model_.frequencies = {std::move(values)};
  }

  void add_frequencies(const ModelTerm& term) {
    model_.writes_frequencies = true;
    model_.counts_frequencies = term.values.empty() && term.word != "FQ";
    set_frequencies(std::vector(model_.states(), 1.0));
    model_.frequencies.is_free = term.word == "FO";
    if (term.values.empty() && term.word != "FU") return;
    check_values(term, term.word == "F" || term.word == "FU" ? model_.states() : 0, 0, 1);
    const double sum = std::reduce(term.values.begin(), term.values.end());
    if (std::abs(sum - 1) > 0.02) refuse(fmt::format("its frequencies add up to {:g}, and not to 1", sum));
    set_frequencies(term.values);
  }

  void add_gamma(const ModelTerm& term) {
    constexpr unsigned category_limit = 256;
    const std::string_view digits = std::string_view(term.word).substr(1);
    model_.gamma_categories = digits.empty() ? 4 : parse_number<unsigned>(digits).value_or(0);
    if (model_.gamma_categories == 0 || model_.gamma_categories > category_limit) {
      refuse(fmt::format("+G must have 1 to {} categories", category_limit));
    }
    model_.alpha = parameters(term, 1, 1, 1e-3, 1e6);
  }

  void add(const ModelTerm& term) {
    if (term.word == "F" || term.word == "FQ" || term.word == "FO" || term.word == "FU") return add_frequencies(term);
    if (term.word.starts_with('G') && term.word.find_first_not_of("0123456789", 1) == std::string::npos) {
      return add_gamma(term);
    }
    if (term.word != "I") refuse(fmt::format("+{} is none of +F, +FQ, +FO, +I and +Gn", term.word));
    model_.invariable = parameters(term, 1, 0.1, 0, 0.999999);
  }

  std::string_view text_;
  std::string_view rest_;
  Model model_;
};

std::string braced(const ParameterGroup& parameters) {
  return parameters.values.empty() ? "" : fmt::format("{{{:.8g}}}", fmt::join(parameters.values, ","));
}

}  // namespace

Model parse_model(std::string_view text) { return ModelParser(text).parse(); }

std::string format_model(const Model& model) {
  std::string text = model.name + braced(model.rates);
  if (model.writes_frequencies) text += "+F" + braced(model.frequencies);
  if (!model.invariable.values.empty()) text += "+I" + braced(model.invariable);
  if (!model.alpha.values.empty()) text += fmt::format("+G{}{}", model.gamma_categories, braced(model.alpha));
  return text;
}

void check_no_free_parameters(const Model& model) {
  std::vector<std::string> missing;
  if (model.rates.is_free) missing.push_back(fmt::format("its rates, as in {}{}", model.name, braced(model.rates)));
  if (model.frequencies.is_free) missing.emplace_back("its frequencies, as in +F{...}");
  if (model.invariable.is_free) missing.emplace_back("its share of invariable sites, as in +I{0.2}");
  if (model.alpha.is_free) missing.push_back(fmt::format("its gamma shape, as in +G{}{{0.5}}", model.gamma_categories));
  if (missing.empty()) return;
  throw InvalidArgument(fmt::format("the model leaves parameters open. Give {}; or fit them with --optimize all",
                                    fmt::join(missing, ", and ")));
}

}  // namespace yoke::phylo
