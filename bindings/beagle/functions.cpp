// The 54 functions of BEAGLE 4's C interface. Most look up an `Instance` by its number, call it, and turn any
// exception into a status code.

#include <cmath>
#include <utility>

#include "instance_table.hpp"
#include "resources.hpp"
#include "yoke/export.h"

namespace yoke::beagle {
namespace {

template <class T>
std::span<const T> array_of(const T* first, int count) {
  return {first, first && count > 0 ? static_cast<std::size_t>(count) : 0};
}

/// Calls `body`, a function or a member of `Instance`, with the instance `number` and `arguments`. Returns a status.
template <class Body, class... Arguments>
int call(int number, Body body, Arguments... arguments) noexcept {
  const std::shared_ptr<InstanceEntry> entry = find_entry(number);
  if (!entry) return status::bad_instance;
  try {
    std::invoke(body, entry->instance, arguments...);
    return status::success;
  } catch (...) {
    return entry->unreported_status = current_status();
  }
}

/// Computes a log-likelihood into `sum`. If an earlier call failed, it returns that call's status instead, once.
int calculate(int number, const Instance::Terms& terms, double* sum) noexcept {
  const std::shared_ptr<InstanceEntry> entry = find_entry(number);
  if (!entry) return status::bad_instance;
  *sum = std::nan("");
  if (entry->unreported_status != status::success) return std::exchange(entry->unreported_status, status::success);
  try {
    *sum = entry->instance.log_likelihood(terms);
    return std::isnan(*sum) ? status::floating_point : status::success;
  } catch (...) {
    return current_status();
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

/// BEAST X needs a major version of 4, and BEAST 1.10 passes on a thread count only if the minor version is not 0.
YOKE_API const char* beagleGetVersion() { return "4.1.0 (yoke " YOKE_VERSION ")"; }

YOKE_API const char* beagleGetCitation() {
  return "Using yoke " YOKE_VERSION " through the interface of BEAGLE 4 (Ayres et al. 2019).\n";
}

YOKE_API const List<Resource>* beagleGetResourceList() try { return &list_resources(); } catch (...) {
  current_status();
  return nullptr;
}

/// This runs no benchmark. The list has one entry: the resource that an instance with these flags would get.
YOKE_API const List<TimedResource>* beagleGetBenchmarkedResourceList(
    int /*tips*/, int /*compact*/, int /*states*/, int /*patterns*/, int /*categories*/, const int* resources,
    int resource_count, long preferred, long required, int /*eigen_systems*/, int /*partitions*/, int /*derivatives*/,
    long /*benchmark_flags*/) try {
  thread_local TimedResource only;
  thread_local const List<TimedResource> list{&only, 1};
  const InstanceDetails details = choose_details(array_of(resources, resource_count), preferred, required);
  const Resource resource{details.resource_name, details.implementation_description, details.flags, 0};
  only = {details.resource, resource, status::success, details.implementation_name, details.flags, 1, 1};
  return &list;
} catch (...) {
  current_status();
  return nullptr;
}

YOKE_API int beagleCreateInstance(int tips, int partials, int compact, int states, int patterns, int eigen_systems,
                                  int matrices, int categories, int scales, const int* resources, int resource_count,
                                  long preferred, long required, InstanceDetails* details) try {
  const InstanceDetails chosen = choose_details(array_of(resources, resource_count), preferred, required);
  const Instance::Sizes sizes{tips, partials, compact, states, patterns, eigen_systems, matrices, categories, scales};
  if (details) *details = chosen;
  return add_entry(std::make_shared<InstanceEntry>(InstanceEntry{{chosen.resource, sizes, chosen.flags}}));
} catch (...) {
  return current_status();
}

YOKE_API int beagleFinalizeInstance(int number) {
  return remove_entry(number) ? status::success : status::bad_instance;
}

YOKE_API int beagleFinalize() {
  remove_all_entries();
  return status::success;
}

YOKE_API int beagleSetCPUThreadCount(int number, int count) { return call(number, &Instance::set_thread_count, count); }

YOKE_API int beagleSetTipStates(int number, int tip, const int* states) {
  return call(number, &Instance::set_tip_states, tip, states);
}

YOKE_API int beagleSetTipPartials(int number, int tip, const double* partials) {
  return call(number, &Instance::set_tip_partials, tip, partials);
}

YOKE_API int beagleSetPartials(int number, int buffer, const double* partials) {
  return call(number, &Instance::set_partials, buffer, partials);
}

YOKE_API int beagleGetPartials(int number, int buffer, int cumulative_scale, double* partials) {
  return call(number, &Instance::get_partials, buffer, cumulative_scale, partials);
}

YOKE_API int beagleSetPatternWeights(int number, const double* weights) {
  return call(number, &Instance::set_pattern_weights, weights);
}

YOKE_API int beagleSetEigenDecomposition(int number, int index, const double* vectors, const double* inverse,
                                         const double* values) {
  return call(number, &Instance::set_eigen_system, index, vectors, inverse, values);
}

YOKE_API int beagleSetStateFrequencies(int number, int index, const double* frequencies) {
  return call(number, &Instance::set_frequencies, index, frequencies);
}

YOKE_API int beagleSetCategoryWeights(int number, int index, const double* weights) {
  return call(number, &Instance::set_category_weights, index, weights);
}

YOKE_API int beagleSetCategoryRatesWithIndex(int number, int index, const double* rates) {
  return call(number, &Instance::set_category_rates, index, rates);
}

YOKE_API int beagleSetCategoryRates(int number, const double* rates) {
  return call(number, &Instance::set_category_rates, 0, rates);
}

YOKE_API int beagleUpdateTransitionMatrices(int number, int eigen_system, const int* matrices,
                                            const int* first_derivatives, const int* second_derivatives,
                                            const double* lengths, int count) {
  return call(number, &Instance::update_matrices, array_of(&eigen_system, 1), 0,
              Instance::MatrixUpdates{array_of(matrices, count), first_derivatives, second_derivatives, lengths});
}

YOKE_API int beagleUpdateTransitionMatricesWithModelCategories(int number, const int* eigen_systems,
                                                               const int* matrices, const int* first_derivatives,
                                                               const int* second_derivatives, const double* lengths,
                                                               int count) {
  return call(number, [=](Instance& instance) {
    instance.update_matrices({eigen_systems, instance.categories()}, 0,
                             {array_of(matrices, count), first_derivatives, second_derivatives, lengths});
  });
}

YOKE_API int beagleUpdateTransitionMatricesWithMultipleModels(int number, const int* eigen_systems,
                                                              const int* category_rates, const int* matrices,
                                                              const int* first_derivatives,
                                                              const int* second_derivatives, const double* lengths,
                                                              int count) {
  return call(number, [=](Instance& instance) {
    for (int i = 0; i < count; ++i) {
      instance.update_matrices({eigen_systems + i, 1}, category_rates[i],
                               {{matrices + i, 1},
                                first_derivatives ? first_derivatives + i : nullptr,
                                second_derivatives ? second_derivatives + i : nullptr,
                                lengths + i});
    }
  });
}

YOKE_API int beagleSetDifferentialMatrix(int number, int matrix, const double* entries) {
  return call(number, &Instance::set_matrix, matrix, entries, 0.0);
}

YOKE_API int beagleSetTransitionMatrix(int number, int matrix, const double* entries, double missing) {
  return call(number, &Instance::set_matrix, matrix, entries, missing);
}

YOKE_API int beagleSetTransitionMatrices(int number, const int* matrices, const double* entries, const double* missing,
                                         int count) {
  return call(number, [=](Instance& instance) {
    for (int i = 0; i < count; ++i) instance.set_matrix(matrices[i], entries + i * instance.matrix_size(), missing[i]);
  });
}

YOKE_API int beagleGetTransitionMatrix(int number, int matrix, double* entries) {
  return call(number, &Instance::get_matrix, matrix, entries);
}

YOKE_API int beagleConvolveTransitionMatrices(int number, const int* firsts, const int* seconds, const int* products,
                                              int count) {
  return call(number, [=](Instance& instance) {
    for (int i = 0; i < count; ++i) instance.convolve(firsts[i], seconds[i], products[i]);
  });
}

YOKE_API int beagleAddTransitionMatrices(int number, const int* firsts, const int* seconds, const int* sums,
                                         int count) {
  return call(number, [=](Instance& instance) {
    for (int i = 0; i < count; ++i) instance.add_matrices(firsts[i], seconds[i], sums[i]);
  });
}

YOKE_API int beagleTransposeTransitionMatrices(int number, const int* matrices, const int* transposed, int count) {
  return call(number, [=](Instance& instance) {
    for (int i = 0; i < count; ++i) instance.transpose(matrices[i], transposed[i]);
  });
}

YOKE_API int beagleSetRootPrePartials(int number, const int* buffers, const int* frequencies, int count) {
  return call(number, [=](Instance& instance) {
    for (int i = 0; i < count; ++i) instance.set_root_pre_order_partials(buffers[i], frequencies[i]);
  });
}

YOKE_API int beagleUpdatePrePartials(int number, const Operation* operations, int count, int cumulative_scale) {
  return call(number, &Instance::update_pre_order_partials, array_of(operations, count), cumulative_scale);
}

YOKE_API int beagleUpdatePartials(int number, const Operation* operations, int count, int cumulative_scale) {
  return call(number, &Instance::update_partials, array_of(operations, count), cumulative_scale);
}

/// There is nothing to wait for here, because every call that reads partials waits for them.
YOKE_API int beagleWaitForPartials(int number, const int* /*buffers*/, int /*count*/) {
  return find_entry(number) ? status::success : status::bad_instance;
}

YOKE_API int beagleResetScaleFactors(int number, int scale) { return call(number, &Instance::reset_scale, scale); }

YOKE_API int beagleAccumulateScaleFactors(int number, const int* scales, int count, int cumulative) {
  return call(number, &Instance::add_scales, array_of(scales, count), cumulative);
}

YOKE_API int beagleRemoveScaleFactors(int number, const int* scales, int count, int cumulative) {
  return call(number, &Instance::remove_scales, array_of(scales, count), cumulative);
}

YOKE_API int beagleCopyScaleFactors(int number, int destination, int source) {
  return call(number, [=](Instance& instance) {
    if (destination == source) return;
    instance.reset_scale(destination);
    instance.add_scales({&source, 1}, destination);
  });
}

YOKE_API int beagleGetScaleFactors(int number, int scale, double* factors) {
  return call(number, &Instance::get_log_scale_factors, scale, factors);
}

YOKE_API int beagleCalculateRootLogLikelihoods(int number, const int* roots, const int* category_weights,
                                               const int* frequencies, const int* cumulative_scales, int count,
                                               double* sum) {
  return calculate(number, {array_of(roots, count), nullptr, nullptr, category_weights, frequencies, cumulative_scales},
                   sum);
}

YOKE_API int beagleCalculateEdgeLogLikelihoods(int number, const int* parents, const int* children, const int* matrices,
                                               const int* first_derivatives, const int* second_derivatives,
                                               const int* category_weights, const int* frequencies,
                                               const int* cumulative_scales, int count, double* sum, double* first_sum,
                                               double* second_sum) {
  const Instance::Terms terms{array_of(parents, count), children,    matrices,
                              category_weights,         frequencies, cumulative_scales};
  if (first_derivatives && count != 1) return status::not_implemented;
  const int outcome = calculate(number, terms, sum);
  if (outcome != status::success || !first_derivatives) return outcome;
  return call(number, [=](Instance& instance) {
    instance.differentiate(terms, *first_derivatives, second_derivatives ? *second_derivatives : no_index);
    instance.get_derivatives(first_sum, second_sum);
  });
}

YOKE_API int beagleCalculateEdgeDerivatives(int number, const int* post_order, const int* pre_order,
                                            const int* matrices, const int* category_weights, int count, double* sites,
                                            double* sums, double* sums_of_squares) {
  return call(number, &Instance::edge_derivatives,
              Instance::Edges{array_of(post_order, count), pre_order, *category_weights}, matrices, sites, sums,
              sums_of_squares);
}

/// BEAGLE does not write the last argument either.
YOKE_API int beagleCalculateCrossProductDerivative(int number, const int* post_order, const int* pre_order,
                                                   const int* category_rates, const int* category_weights,
                                                   const double* lengths, int count, double* sums,
                                                   double* /*sums_of_squares*/) {
  return call(number, &Instance::add_cross_products,
              Instance::Edges{array_of(post_order, count), pre_order, *category_weights}, *category_rates, lengths,
              sums);
}

YOKE_API int beagleGetDerivatives(int number, double* first, double* second) {
  return call(number, &Instance::get_derivatives, first, second);
}

YOKE_API int beagleGetSiteDerivatives(int number, double* first, double* second) {
  return call(number, &Instance::get_site_derivatives, first, second);
}

YOKE_API int beagleGetLogLikelihood(int number, double* sum) {
  return call(number, [=](const Instance& instance) { *sum = instance.last_log_likelihood(); });
}

YOKE_API int beagleGetSiteLogLikelihoods(int number, double* sites) {
  return call(number, &Instance::get_site_log_likelihoods, sites);
}

// These are not implemented: MrBayes and BEAST call none of them on an instance that reports the CPU framework. In the
// C calling convention the caller cleans up the arguments, so the parameters can be left out.
YOKE_API int beagleSetPatternPartitions() { return status::not_implemented; }
YOKE_API int beagleUpdatePartialsByPartition() { return status::not_implemented; }
YOKE_API int beagleAccumulateScaleFactorsByPartition() { return status::not_implemented; }
YOKE_API int beagleRemoveScaleFactorsByPartition() { return status::not_implemented; }
YOKE_API int beagleResetScaleFactorsByPartition() { return status::not_implemented; }
YOKE_API int beagleCalculateRootLogLikelihoodsByPartition() { return status::not_implemented; }
YOKE_API int beagleCalculateEdgeLogLikelihoodsByPartition() { return status::not_implemented; }
YOKE_API int beagleUpdatePrePartialsByPartition() { return status::not_implemented; }
/// BEAGLE has withdrawn this one, and returns the same.
YOKE_API int beagleCalculateEdgeDerivative() { return status::not_implemented; }
}
// NOLINTEND(readability-identifier-naming)

}  // namespace yoke::beagle
