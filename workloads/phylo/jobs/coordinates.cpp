#include "jobs/coordinates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace yoke::phylo {
namespace {

// The bounds are IQ-TREE's, except for the least length. The first scale makes a short branch's coordinate the square
// root of its length, in which the likelihood has about the same curvature for all branches. The other scales give the
// model's parameters a similar curvature.
constexpr BoundedTransform length_transform(double min_length) { return {min_length, 10, 3.16, min_length}; }
constexpr BoundedTransform log_ratio_transform{-9.21034, 4.60517, 3};
constexpr BoundedTransform log_frequency_transform{-9.21, 9.21, 4};
constexpr BoundedTransform log_alpha_transform{-3.912023, 6.907755, 2};
constexpr BoundedTransform invariable_transform{1e-6, 0.9999, 0.3};
constexpr BoundedTransform log_rate_transform{-9.21034, 6.907755, 6};

/// Calls `visit(value, transform)` on each free parameter, and stores the value that `visit` leaves. All but the share
/// of invariable sites are passed as logarithms.
template <class Visit>
void visit_free_parameters(Model& model, Visit visit) {
  const auto visit_logarithms = [&](ParameterGroup& group, const BoundedTransform& transform, double unit) {
    for (std::size_t i = 0; group.is_free && i < group.values.size(); ++i) {
      double logarithm = std::log(group.values[i] / unit);
      visit(logarithm, transform);
      group.values[i] = std::exp(logarithm);
    }
  };
  const auto visit_shares = [&](ParameterGroup& group) {
    if (!group.is_free) return;
    for (double& share : group.values) share = std::max(share, 1e-4);
    visit_logarithms(group, log_frequency_transform, 1.0 / static_cast<double>(group.values.size()));
    group.values = normalized(std::move(group.values));
  };
  visit_logarithms(model.rates, log_ratio_transform, 1);
  visit_logarithms(model.alpha, log_alpha_transform, 1);
  if (model.invariable.is_free) visit(model.invariable.values[0], invariable_transform);
  visit_shares(model.frequencies);
  visit_shares(model.category_weights);
  visit_logarithms(model.category_rates, log_ratio_transform, 1);
  if (model.category_rates.is_free) normalize_categories(model);
}

}  // namespace

double BoundedTransform::value(double x) const { return lower + (upper - lower) * std::pow(std::sin(x / scale), 2); }

double BoundedTransform::derivative(double x) const { return (upper - lower) * std::sin(2 * x / scale) / scale; }

double BoundedTransform::coordinate(double value) const {
  return scale * std::asin(std::sqrt(std::clamp((value - lower) / (upper - lower), margin, 1 - margin)));
}

double min_fitted_length(std::size_t sites) { return std::min(1e-6, 1e-3 / static_cast<double>(sites)); }

Coordinates::Coordinates(std::span<const Partition> partitions, Estimate start, bool fits_rates, double min_length)
    : start_(std::move(start)), lengths_(length_transform(min_length)) {
  for (const Partition& partition : partitions) {
    if (fits_rates && partitions.size() > 1 && !partition.model.length_factor)
      with_free_rate_.push_back(site_shares_.size());
    site_shares_.push_back(static_cast<double>(partition.patterns.sites));
  }
  site_shares_ = normalized(std::move(site_shares_));
  model_starts_.push_back(start_.lengths.size() + with_free_rate_.size());
  for (Model model : start_.models) {
    model_starts_.push_back(model_starts_.back());
    visit_free_parameters(model,
                          [&](double /*value*/, const BoundedTransform& /*transform*/) { ++model_starts_.back(); });
  }
}

BoundedTransform Coordinates::for_partition(BoundedTransform transform, std::size_t partition) const {
  transform.scale *= std::sqrt(site_shares_[partition]);
  return transform;
}

double Coordinates::difference_step(std::size_t partition) const {
  return 0x1p-22 * std::sqrt(site_shares_[partition]);
}

std::vector<double> Coordinates::of(Estimate point) const {
  std::vector<double> x;
  for (const double length : point.lengths) x.push_back(lengths_.coordinate(length));
  for (const std::size_t partition : with_free_rate_) {
    x.push_back(for_partition(log_rate_transform, partition).coordinate(std::log(point.rates[partition])));
  }
  for (std::size_t partition = 0; partition < point.models.size(); ++partition) {
    visit_free_parameters(point.models[partition], [&](double value, const BoundedTransform& transform) {
      x.push_back(for_partition(transform, partition).coordinate(value));
    });
  }
  return x;
}

std::vector<double> Coordinates::rates_at(std::span<const double> x) const {
  std::vector<double> rates = start_.rates;
  std::size_t next = start_.lengths.size();
  for (const std::size_t partition : with_free_rate_) {
    rates[partition] = std::exp(for_partition(log_rate_transform, partition).value(x[next++]));
  }
  if (with_free_rate_.size() < rates.size()) return rates;
  const double mean = std::inner_product(rates.begin(), rates.end(), site_shares_.begin(), 0.0);
  for (double& rate : rates) rate /= mean;
  return rates;
}

Model Coordinates::model_at(std::size_t partition, std::span<const double> x) const {
  Model model = start_.models[partition];
  std::size_t next = model_starts_[partition];
  visit_free_parameters(model, [&](double& value, const BoundedTransform& transform) {
    value = for_partition(transform, partition).value(x[next++]);
  });
  return model;
}

Estimate Coordinates::point_at(std::span<const double> x) const {
  Estimate point{.rates = rates_at(x)};
  for (const double each : x.first(start_.lengths.size())) point.lengths.push_back(lengths_.value(each));
  while (point.models.size() < start_.models.size()) point.models.push_back(model_at(point.models.size(), x));
  return point;
}

std::vector<double> Coordinates::by_lengths_and_rates(std::span<const double> x,
                                                      const Likelihood::Gradient& gradient) const {
  std::vector<double> derivatives;
  for (const double by_length : gradient.by_lengths)
    derivatives.push_back(by_length * lengths_.derivative(x[derivatives.size()]));
  const std::vector<double> rates = rates_at(x);
  const std::vector<double>& by_log_rates = gradient.by_log_rates;
  // Where the mean is held at 1, raising one rate lowers all.
  const double by_all =
      with_free_rate_.size() < rates.size() ? 0 : std::reduce(by_log_rates.begin(), by_log_rates.end());
  for (const std::size_t partition : with_free_rate_) {
    const double by_own = by_log_rates[partition] - site_shares_[partition] * rates[partition] * by_all;
    derivatives.push_back(by_own * for_partition(log_rate_transform, partition).derivative(x[derivatives.size()]));
  }
  return derivatives;
}

}  // namespace yoke::phylo
