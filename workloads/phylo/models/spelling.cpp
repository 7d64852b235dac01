#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "common/text_input.hpp"
#include "models/model.hpp"
#include "models/paml.hpp"
#include "yoke/error.hpp"

namespace yoke::phylo {
namespace {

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

/// A part of a model's text, such as `G4{0.5}`.
struct Part {
  std::string word;  ///< In upper case.
  std::vector<double> values;
};

class ModelParser {
 public:
  explicit ModelParser(std::string_view text) : text_(text), rest_(text) {}

  Model parse() {
    if (!take_file()) set_matrix(take_part());
    std::string seen;
    while (!rest_.empty()) {
      if (!rest_.starts_with('+')) refuse(fmt::format("a + must come before {}", files::excerpt(rest_)));
      rest_.remove_prefix(1);
      const Part part = take_part();
      add(part);
      if (seen.find(part.word[0]) != std::string::npos) refuse(fmt::format("it has +{} twice", part.word[0]));
      seen += part.word[0];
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

  /// A path can have plus signs of its own.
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

  Part take_part() {
    Part part{next_word()};
    rest_.remove_prefix(part.word.size());
    if (!rest_.starts_with('{')) return part;
    if (rest_.find('}') == std::string_view::npos) refuse("a } is missing");
    while (!rest_.starts_with('}')) {
      rest_.remove_prefix(rest_.find_first_not_of(' ', 1));
      std::string_view number = rest_.substr(0, rest_.find_first_of(",/}"));
      rest_.remove_prefix(number.size());
      number = number.substr(0, number.find_last_not_of(' ') + 1);
      double& value = part.values.emplace_back();
      const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
      if (error != std::errc() || end != number.end()) refuse(fmt::format("{} is no number", files::excerpt(number)));
    }
    rest_.remove_prefix(1);
    return part;
  }

  void check_values(const Part& part, std::size_t count, double least, double most) const {
    if (part.values.size() != count) {
      refuse(fmt::format("{} takes {} value{}, not {}", part.word, count, count == 1 ? "" : "s", part.values.size()));
    }
    for (const double value : part.values) {
      if (value >= least && value <= most) continue;
      refuse(fmt::format("{} has the value {}; it must be from {} to {}", part.word, value, least, most));
    }
  }

  Setting setting(const Part& part, std::size_t count, double guess, double least, double most) const {
    if (part.values.empty()) return {std::vector(count, guess), count > 0};
    check_values(part, count, least, most);
    return {part.values};
  }

  void set_protein(const ProteinMatrix& matrix) {
    model_.type = DataType::protein;
    model_.exchangeabilities = matrix.exchangeabilities;
    set_frequencies(matrix.frequencies);
  }

  void set_matrix(Part part) {
    model_.name = part.word;
    const DnaFamily* family = find_family(part.word);
    if (!family) {
      check_values(part, 0, 0, 0);
      return set_protein(*built_in_matrix(part.word));
    }
    model_.rate_classes = family->rate_classes;
    const std::size_t count = *std::ranges::max_element(family->rate_classes) - '0';
    if (count == 5 && part.values.size() == 6) {  // with that of GT
      if (!(part.values.back() > 0)) refuse("the rate of GT must be positive");
      for (double& value : part.values) value /= part.values.back();
      part.values.pop_back();
    }
    model_.rates = setting(part, count, 1, 0, 1e6);
    set_frequencies(std::vector(4, 1.0));
    model_.spells_frequencies = model_.counts_frequencies = part.word == family->with_counted_frequencies;
  }

  void set_frequencies(std::vector<double> values) {
    const double sum = std::reduce(values.begin(), values.end());
    for (double& value : values) value /= sum;
    model_.frequencies = {std::move(values)};
  }

  void add_frequencies(const Part& part) {
    model_.spells_frequencies = true;
    model_.counts_frequencies = part.values.empty() && part.word != "FQ";
    set_frequencies(std::vector(model_.states(), 1.0));
    model_.frequencies.open = part.word == "FO";
    if (part.values.empty() && part.word != "FU") return;
    check_values(part, part.word == "F" || part.word == "FU" ? model_.states() : 0, 0, 1);
    const double sum = std::reduce(part.values.begin(), part.values.end());
    if (std::abs(sum - 1) > 0.02) refuse(fmt::format("its frequencies add up to {:g}, and not to 1", sum));
    set_frequencies(part.values);
  }

  void add_gamma(const Part& part) {
    constexpr unsigned most_categories = 256;
    const std::string_view digits = std::string_view(part.word).substr(1);
    model_.gamma_categories = digits.empty() ? 4 : 0;
    std::from_chars(digits.begin(), digits.end(), model_.gamma_categories);
    if (model_.gamma_categories == 0 || model_.gamma_categories > most_categories) {
      refuse(fmt::format("+G must have 1 to {} categories", most_categories));
    }
    model_.alpha = setting(part, 1, 1, 1e-3, 1e6);
  }

  void add(const Part& part) {
    if (part.word == "F" || part.word == "FQ" || part.word == "FO" || part.word == "FU") return add_frequencies(part);
    if (part.word.starts_with('G') && part.word.find_first_not_of("0123456789", 1) == std::string::npos) {
      return add_gamma(part);
    }
    if (part.word != "I") refuse(fmt::format("+{} is none of +F, +FQ, +FO, +I and +Gn", part.word));
    model_.invariable = setting(part, 1, 0.1, 0, 0.999999);
  }

  std::string_view text_;
  std::string_view rest_;
  Model model_;
};

std::string braced(const Setting& setting) {
  return setting.values.empty() ? "" : fmt::format("{{{:.8g}}}", fmt::join(setting.values, ","));
}

}  // namespace

Model parse_model(std::string_view text) { return ModelParser(text).parse(); }

std::string spell(const Model& model) {
  std::string text = model.name + braced(model.rates);
  if (model.spells_frequencies) text += "+F" + braced(model.frequencies);
  if (!model.invariable.values.empty()) text += "+I" + braced(model.invariable);
  if (!model.alpha.values.empty()) text += fmt::format("+G{}{}", model.gamma_categories, braced(model.alpha));
  return text;
}

void check_closed(const Model& model) {
  std::vector<std::string> open;
  if (model.rates.open) open.push_back(fmt::format("its rates, as in {}{}", model.name, braced(model.rates)));
  if (model.frequencies.open) open.emplace_back("its frequencies, as in +F{...}");
  if (model.invariable.open) open.emplace_back("its share of invariable sites, as in +I{0.2}");
  if (model.alpha.open) open.push_back(fmt::format("its gamma shape, as in +G{}{{0.5}}", model.gamma_categories));
  if (open.empty()) return;
  throw InvalidArgument(fmt::format("the model leaves parameters open. Give {}; or fit them with --optimize all",
                                    fmt::join(open, ", and ")));
}

}  // namespace yoke::phylo
