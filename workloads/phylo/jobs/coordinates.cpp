#include "jobs/coordinates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace yoke::phylo {
namespace {

using Bounds = Coordinates::Bounds;

// The bounds are IQ-TREE's.
constexpr double max_fitted_length = 10;
constexpr Bounds log_ratio_bounds{-9.21034, 4.60517};
constexpr Bounds log_frequency_bounds{-9.21, 9.21};
constexpr Bounds log_alpha_bounds{-3.912023, 6.907755};
constexpr Bounds invariable_bounds{1e-6, 0.9999, 0.2};
constexpr Bounds log_rate_bounds{-9.21034, 6.907755};

/// Calls `visit(value, bounds)` on each free parameter, and stores the value that `visit` leaves. All but the share
/// of invariable sites are passed as logarithms.
template <class Visit>
void visit_free_parameters(Model& model, Visit visit) {
  const auto visit_logarithms = [&](ParameterGroup& group, const Bounds& bounds, double unit) {
    for (std::size_t i = 0; group.is_free && i < group.values.size(); ++i) {
      double logarithm = std::log(group.values[i] / unit);
      visit(logarithm, bounds);
      group.values[i] = std::exp(logarithm);
    }
  };
  const auto visit_shares = [&](ParameterGroup& group) {
    if (!group.is_free) return;
    for (double& share : group.values) share = std::max(share, 1e-4);
    visit_logarithms(group, log_frequency_bounds, 1.0 / static_cast<double>(group.values.size()));
    group.values = normalized(std::move(group.values));
  };
  visit_logarithms(model.rates, log_ratio_bounds, 1);
  visit_logarithms(model.alpha, log_alpha_bounds, 1);
  if (model.invariable.is_free) visit(model.invariable.values[0], invariable_bounds);
  visit_shares(model.frequencies);
  visit_shares(model.category_weights);
  visit_logarithms(model.category_rates, log_ratio_bounds, 1);
  if (model.category_rates.is_free) normalize_categories(model);
}

}  // namespace

double min_fitted_length(std::size_t sites) { return std::min(1e-6, 1e-3 / static_cast<double>(sites)); }

Coordinates::Coordinates(std::span<const Partition> partitions, Estimate start, bool fits_rates, double min_length)
    : start_(std::move(start)), bounds_(start_.lengths.size(), {min_length, max_fitted_length}) {
  for (const Partition& partition : partitions) {
    if (fits_rates && partitions.size() > 1 && !partition.model.length_factor) {
      with_free_rate_.push_back(site_shares_.size());
      bounds_.push_back(log_rate_bounds);
    }
    site_shares_.push_back(static_cast<double>(partition.patterns.sites));
  }
  site_shares_ = normalized(std::move(site_shares_));
  model_starts_.push_back(bounds_.size());
  for (Model model : start_.models) {
    visit_free_parameters(model, [&](double /*value*/, const Bounds& own) { bounds_.push_back(own); });
    model_starts_.push_back(bounds_.size());
  }
}

std::vector<double> Coordinates::of(Estimate point) const {
  std::vector<double> x = std::move(point.lengths);
  for (const std::size_t partition : with_free_rate_) x.push_back(std::log(point.rates[partition]));
  for (Model& model : point.models)
    visit_free_parameters(model, [&](double value, const Bounds& /*own*/) { x.push_back(value); });
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::clamp(x[i], bounds_[i].lower, bounds_[i].upper);
  return x;
}

std::vector<double> Coordinates::rates_at(std::span<const double> x) const {
  std::vector<double> rates = start_.rates;
  std::size_t next = start_.lengths.size();
  for (const std::size_t partition : with_free_rate_) rates[partition] = std::exp(x[next++]);
  if (with_free_rate_.size() < rates.size()) return rates;
  const double mean = std::inner_product(rates.begin(), rates.end(), site_shares_.begin(), 0.0);
  for (double& rate : rates) rate /= mean;
  return rates;
}

Model Coordinates::model_at(std::size_t partition, std::span<const double> x) const {
  Model model = start_.models[partition];
  std::size_t next = model_starts_[partition];
  visit_free_parameters(model, [&](double& value, const Bounds& /*own*/) { value = x[next++]; });
  return model;
}

Estimate Coordinates::point_at(std::span<const double> x) const {
  const std::span<const double> lengths = x.first(start_.lengths.size());
  Estimate point{.rates = rates_at(x), .lengths = {lengths.begin(), lengths.end()}};
  while (point.models.size() < start_.models.size()) point.models.push_back(model_at(point.models.size(), x));
  return point;
}

std::vector<double> Coordinates::by_free_rates(std::span<const double> rates,
                                               std::span<const double> by_log_rates) const {
  // Where the mean is held at 1, raising one rate lowers all.
  const double by_all =
      with_free_rate_.size() < rates.size() ? 0 : std::reduce(by_log_rates.begin(), by_log_rates.end());
  std::vector<double> derivatives;
  for (const std::size_t partition : with_free_rate_)
    derivatives.push_back(by_log_rates[partition] - site_shares_[partition] * rates[partition] * by_all);
  return derivatives;
}

}  // namespace yoke::phylo
