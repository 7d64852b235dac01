// Divides an alignment as a partition file says, and gives each partition its model, its patterns and its rate.

#include "jobs/partitions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "common/text_input.hpp"
#include "io/partition_file.hpp"

namespace yoke::phylo {
namespace {

Model usable_model(std::string_view text, const Options& options) {
  Model model = parse_model(text);
  if (options.optimize != Optimize::all) check_no_free_parameters(model);
  return model;
}

/// Returns the model that the file gives a partition, or else that of the options.
Model model_of_entry(const io::PartitionEntry& entry, const std::string& origin, const Options& options) {
  if (entry.model.empty() && !options.model.empty()) return usable_model(options.model, options);
  const std::string where = fmt::format("{}, line {}: partition {}", origin, entry.line, files::excerpt(entry.name));
  const std::string& text = entry.model.empty() ? entry.default_model : entry.model;
  if (text.empty()) throw InvalidArgument(where + " has no model; give one there, or with --model");
  std::optional<Model> model;
  try {
    model = parse_model(text);
    if (options.optimize != Optimize::all) check_no_free_parameters(*model);
  } catch (const InvalidArgument& error) {
    if (!model) throw BadInput(fmt::format("{}: {}", where, error.what()));
    throw InvalidArgument(fmt::format("{} has {}: {}", where, text, error.what()));
  }
  return *std::move(model);
}

Partition make_partition(std::string name, Model model, const Alignment& alignment) {
  Patterns patterns(alignment, model.type);
  if (model.counting != Counting::none) {
    model.frequencies.values =
        model.counting == Counting::as_raxml ? patterns.evenly_shared_frequencies : patterns.frequencies;
  }
  if (model.counts_invariable) model.invariable.values = {std::min(share_of_constant_sites(patterns), 0.999999)};
  if (model.ascertainment != Ascertainment::none) check_no_constant_sites(patterns, alignment);
  return {std::move(name), std::move(model), std::move(patterns)};
}

/// Returns the alignment of a partition's sites. `column_of_site` has the column that each site of the file has.
Alignment sites_of_entry(const Alignment& alignment, const io::PartitionEntry& entry,
                         std::span<const std::size_t> column_of_site) {
  Alignment part{.origin = fmt::format("{}, partition {}", alignment.origin, files::excerpt(entry.name)),
                 .names = alignment.names,
                 .declared_type = alignment.declared_type};
  for (const std::size_t site : entry.sites) part.site_numbers.push_back(site + 1);
  for (const std::string& row : alignment.rows) {
    std::string& letters = part.rows.emplace_back();
    letters.reserve(entry.sites.size());
    for (const std::size_t site : entry.sites) letters += row[column_of_site[site]];
  }
  return part;
}

constexpr std::size_t no_column = SIZE_MAX;

/// Returns the column of each site of the alignment's file, or `no_column` for a site that the file excludes.
std::vector<std::size_t> columns_of_sites(const Alignment& alignment) {
  const std::size_t columns = alignment.rows[0].size();
  const std::vector<std::size_t>& numbers = alignment.site_numbers;
  std::vector<std::size_t> column_of_site(columns + alignment.excluded_sites, no_column);
  for (std::size_t column = 0; column < columns; ++column) {
    const std::size_t site = numbers.empty() ? column : numbers.at(column) - 1;
    if (site >= column_of_site.size()) column_of_site.resize(site + 1, no_column);
    column_of_site[site] = column;
  }
  return column_of_site;
}

/// Removes the sites that either file excludes, and the partitions that this leaves empty. Returns notes for the user.
std::vector<std::string> remove_excluded_sites(io::PartitionFile& file, std::span<const std::size_t> column_of_site) {
  std::vector<bool> is_in_partition(column_of_site.size());
  for (io::PartitionEntry& entry : file.partitions) {
    std::erase_if(entry.sites,
                  [&](std::size_t site) { return column_of_site[site] == no_column || file.excluded[site]; });
    for (const std::size_t site : entry.sites) is_in_partition[site] = true;
  }
  std::erase_if(file.partitions, [](const io::PartitionEntry& entry) { return entry.sites.empty(); });
  if (file.partitions.empty()) throw BadInput(file.origin + ": all sites of its partitions are excluded");

  std::size_t excluded = 0;
  std::vector<std::size_t> unassigned;
  for (std::size_t site = 0; site < column_of_site.size(); ++site) {
    if (column_of_site[site] == no_column || is_in_partition[site]) continue;
    if (file.excluded[site]) {
      ++excluded;
    } else {
      unassigned.push_back(site + 1);
    }
  }
  std::vector<std::string> notes;
  if (excluded > 0) notes.push_back(fmt::format("{} excludes {} of the sites", file.origin, excluded));
  if (!unassigned.empty()) {
    notes.push_back(fmt::format("no partition of {} has {} of the sites, starting with site {}; they are left out",
                                file.origin, unassigned.size(), unassigned[0]));
  }
  return notes;
}

/// Returns the length of the part of the tree that connects the taxa with data, or of the whole tree if that is 0.
double length_with_data(const Patterns& patterns, const Tree& tree, std::span<const std::uint32_t> tips,
                        std::span<const double> lengths) {
  const auto taxa = static_cast<std::size_t>(std::count(patterns.has_data.begin(), patterns.has_data.end(), true));
  std::vector<std::size_t> below(tips.size());
  double connecting = 0;
  double whole = 0;
  for (std::size_t node = lengths.size(); node > 0; --node) {
    if (tips[node] != kernels::none && patterns.has_data[tips[node]]) below[node] = 1;
    below[tree.nodes[node].parent] += below[node];
    if (below[node] > 0 && below[node] < taxa) connecting += lengths[node - 1];
    whole += lengths[node - 1];
  }
  return connecting > 0 ? connecting : whole > 0 ? whole : 1;
}

bool has_length_factor(const Partition& partition) { return partition.model.length_factor.has_value(); }
bool has_tree_length(const Partition& partition) { return partition.tree_length.has_value(); }

}  // namespace

PartitionedAlignment::PartitionedAlignment(const Alignment& alignment, const Options& options) {
  if (!options.partitions.empty()) {
    divide(alignment, options);
    return;
  }
  if (options.model.empty()) throw InvalidArgument("a model or a partition file is required");
  partitions.push_back(make_partition("", usable_model(options.model, options), alignment));
  pattern_of_site = std::move(partitions[0].patterns.pattern_of_site);
  pattern_count = partitions[0].patterns.count;
  site_numbers = alignment.site_numbers;
}

void PartitionedAlignment::divide(const Alignment& alignment, const Options& options) {
  check_is_rectangular(alignment);
  const std::vector<std::size_t> column_of_site = columns_of_sites(alignment);
  io::PartitionFile file = io::read_partition_file(options.partitions, column_of_site.size());
  notes = remove_excluded_sites(file, column_of_site);
  if (!options.model.empty() &&
      std::ranges::none_of(file.partitions, &std::string::empty, &io::PartitionEntry::model)) {
    notes.push_back(fmt::format("{} gives every partition a model, so {} is not used", file.origin, options.model));
  }
  charsets_ = io::format_charsets(file.partitions);

  pattern_of_site.assign(column_of_site.size(), kernels::none);
  for (const io::PartitionEntry& entry : file.partitions) {
    Partition& partition = partitions.emplace_back(make_partition(
        entry.name, model_of_entry(entry, file.origin, options), sites_of_entry(alignment, entry, column_of_site)));
    partition.tree_length = entry.tree_length;
    const std::vector<std::uint32_t> own = std::move(partition.patterns.pattern_of_site);
    for (std::size_t i = 0; i < own.size(); ++i) pattern_of_site[entry.sites[i]] = pattern_count + own[i];
    pattern_count += partition.patterns.count;
  }
  if (std::ranges::any_of(partitions, has_length_factor) && std::ranges::any_of(partitions, has_tree_length)) {
    throw BadInput(file.origin + " gives rates both by +BU and in braces after a name; use one of the two");
  }
  if (std::ranges::find(pattern_of_site, kernels::none) == pattern_of_site.end()) return;
  for (std::size_t site = 0; site < pattern_of_site.size(); ++site) {
    if (pattern_of_site[site] != kernels::none) site_numbers.push_back(site + 1);
  }
  std::erase(pattern_of_site, kernels::none);
}

std::vector<double> PartitionedAlignment::rates_on(const Tree& tree, std::span<const std::uint32_t> tips,
                                                   std::span<const double> lengths) const {
  std::vector<double> rates;
  if (std::ranges::none_of(partitions, has_tree_length)) {
    for (const Partition& partition : partitions) rates.push_back(partition.model.length_factor.value_or(1));
    return rates;
  }
  double sum = 0;
  for (const Partition& partition : partitions) {
    rates.push_back(partition.tree_length.value_or(1) / length_with_data(partition.patterns, tree, tips, lengths));
    sum += rates.back() * static_cast<double>(partition.patterns.sites);
  }
  for (double& rate : rates) rate *= static_cast<double>(pattern_of_site.size()) / sum;
  return rates;
}

std::string PartitionedAlignment::describe(const Estimate& estimate, const Tree& tree,
                                           std::span<const std::uint32_t> tips) const {
  if (charsets_.empty()) return format_model(estimate.models[0]);
  const bool writes_factors = std::ranges::any_of(partitions, has_length_factor);
  std::vector<io::PartitionEntry> entries;
  for (std::size_t index = 0; index < partitions.size(); ++index) {
    io::PartitionEntry& entry = entries.emplace_back(io::PartitionEntry{partitions[index].name});
    Model model = estimate.models[index];
    if (writes_factors) {
      model.length_factor = estimate.rates[index];
    } else {
      entry.tree_length =
          estimate.rates[index] * length_with_data(partitions[index].patterns, tree, tips, estimate.lengths);
    }
    entry.model = format_model(model);
  }
  return io::format_partition_file(charsets_, entries);
}

}  // namespace yoke::phylo
