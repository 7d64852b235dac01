// Formats a model, and checks and normalises its parameters.

#include "models/model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "yoke/error.hpp"

namespace yoke::phylo {
namespace {

std::string braced(const std::vector<double>& values) {
  return values.empty() ? "" : fmt::format("{{{:.8g}}}", fmt::join(values, ","));
}

std::string categories_term(const Model& model) {
  if (!model.alpha.values.empty()) {
    return fmt::format("G{}{}{}", model.categories, model.uses_medians ? "a" : "", braced(model.alpha.values));
  }
  if (model.category_rates.values.empty()) return "";
  std::vector<double> pairs;
  for (unsigned category = 0; category < model.categories; ++category) {
    pairs.push_back(model.category_weights.values[category]);
    pairs.push_back(model.category_rates.values[category]);
  }
  return fmt::format("R{}{}", model.categories, braced(pairs));
}

std::string ascertainment_term(const Model& model) {
  if (model.ascertainment == Ascertainment::none) return "";
  if (model.ascertainment == Ascertainment::lewis) return "+ASC";
  return fmt::format("+ASC_{}{{{:.15g}}}", model.ascertainment == Ascertainment::felsenstein ? "FELS" : "STAM",
                     fmt::join(model.constant_sites, "/"));
}

}  // namespace

std::string lg4_as_mixture(std::string_view name) { return fmt::format("MIX{{{0}1,{0}2,{0}3,{0}4}}", name); }

std::string format_model(const Model& model) {
  // After the short names LG4M and LG4X, IQ-TREE ignores given values. A star ties each rate category to one matrix.
  const bool is_mixture = model.matrices.size() > 1;
  std::string text = is_mixture ? lg4_as_mixture(model.name) : model.name + braced(model.rates.values);
  if (model.writes_frequencies) text += "+F" + braced(model.frequencies.values);
  if (!model.invariable.values.empty()) text += "+I" + braced(model.invariable.values);
  text += ascertainment_term(model);
  if (const std::string term = categories_term(model); !term.empty()) text += (is_mixture ? '*' : '+') + term;
  if (model.length_factor) text += "+BU" + braced({*model.length_factor});
  return text;
}

void check_no_free_parameters(const Model& model) {
  std::vector<std::string> missing;
  if (model.rates.is_free) {
    missing.push_back(fmt::format("its rates, as in {}{}", model.name,
                                  model.type == DataType::dna ? braced(model.rates.values) : "{189 values}"));
  }
  if (model.frequencies.is_free) missing.emplace_back("its frequencies, as in +F{...}");
  if (model.invariable.is_free) missing.emplace_back("its share of invariable sites, as in +I{0.2}");
  if (model.alpha.is_free) missing.push_back(fmt::format("its gamma shape, as in +G{}{{0.5}}", model.categories));
  if (model.category_rates.is_free) {
    missing.push_back(fmt::format("each category's weight and rate, as in +R{}{{w1,r1,w2,r2,...}}", model.categories));
  }
  if (missing.empty()) return;
  throw InvalidArgument(fmt::format("the model leaves parameters open. Give {}; or fit them with --optimize all",
                                    fmt::join(missing, ", and ")));
}

std::vector<double> normalized(std::vector<double> values) {
  const double sum = std::reduce(values.begin(), values.end());
  for (double& value : values) value /= sum;
  return values;
}

void normalize_categories(Model& model) {
  std::vector<double>& weights = model.category_weights.values;
  std::vector<double>& rates = model.category_rates.values;
  weights = normalized(std::move(weights));
  const double mean = std::inner_product(weights.begin(), weights.end(), rates.begin(), 0.0);
  for (double& rate : rates) rate /= mean;
}

}  // namespace yoke::phylo
