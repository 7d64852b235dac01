// Detects a partition file's form, makes the checks that both forms share, and writes the NEXUS form.

#include "io/partition_file.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "io/partition_forms.hpp"
#include "yoke/error.hpp"

namespace yoke::phylo::io {
namespace {

ListedPartitions read_either_form(files::TextInput& input) {
  const std::optional<char> first = input.peek_past_blanks();
  const bool is_nexus = first == '[' || in_upper_case(std::string(input.line_ahead().substr(0, 6))) == "#NEXUS";
  return is_nexus ? read_nexus_partitions(input) : read_raxml_partitions(input);
}

void check_partition_names(const PartitionFile& file) {
  std::unordered_map<std::string, std::uint64_t> lines;
  for (const PartitionEntry& partition : file.partitions) {
    const auto [earlier, is_new] = lines.emplace(in_upper_case(partition.name), partition.line);
    if (is_new) continue;
    files::reject_line(file.origin, partition.line,
                       fmt::format("the partition {} is also on line {}; give each its own name",
                                   files::excerpt(partition.name), earlier->second));
  }
}

void assign_sites(const ListedPartitions& listed, std::size_t sites, PartitionFile& file) {
  std::vector<PartitionEntry*> owners(sites);
  for (std::size_t index = 0; index < file.partitions.size(); ++index) {
    PartitionEntry& partition = file.partitions[index];
    bool has_sites = false;
    listed.sets.for_each_site(listed.lists[index], sites, file.origin, [&](std::size_t site) {
      if (owners[site] && owners[site] != &partition) {
        files::reject_line(file.origin, partition.line,
                           fmt::format("site {} is in both {} and {}; correct their ranges, or name the sets to use in "
                                       "a CHARPARTITION",
                                       site + 1, files::excerpt(owners[site]->name), files::excerpt(partition.name)));
      }
      owners[site] = &partition;
      has_sites = true;
    });
    if (has_sites) continue;
    files::reject_line(file.origin, partition.line,
                       fmt::format("the partition {} has no sites; write them as in {} = 1-100",
                                   files::excerpt(partition.name), partition.name));
  }
  for (std::size_t site = 0; site < sites; ++site) {
    if (owners[site]) owners[site]->sites.push_back(site);
  }
}

/// Formats the sites as ranges in which each site is `step` after the last.
std::string ranges_with_step(const std::vector<std::size_t>& sites, std::size_t step) {
  std::vector<std::pair<std::size_t, std::size_t>> ranges;
  std::vector<std::size_t> latest(step, SIZE_MAX);  // the latest range for each remainder
  for (const std::size_t site : sites) {
    std::size_t& own = latest[site % step];
    if (own == SIZE_MAX || ranges[own].second + step != site) {
      own = ranges.size();
      ranges.emplace_back(site, site);
    }
    ranges[own].second = site;
  }
  std::string text;
  for (const auto& [first, last] : ranges) {
    text += fmt::format(" {}", first + 1);
    if (last > first) text += fmt::format("-{}{}", last + 1, step == 1 ? "" : fmt::format("\\{}", step));
  }
  return text;
}

/// Puts `word` in quotes if it has one of `specials`.
std::string quoted_if_any(const std::string& word, std::string_view specials) {
  if (word.find_first_of(specials) == std::string::npos) return word;
  std::string text = "'";
  for (const char character : word) text.append(character == '\'' ? 2 : 1, character);
  return text + '\'';
}

std::string nexus_name(const std::string& name) { return quoted_if_any(name, " \t'\"()[]{}/\\,;:=*+"); }

}  // namespace

PartitionFile read_partition_file(const std::string& path, std::size_t sites) {
  files::TextInput input(path);
  ListedPartitions listed = read_either_form(input);
  PartitionFile file{input.origin(), std::move(listed.partitions), listed.sets.excluded_among(sites, input.origin())};
  if (file.partitions.empty()) {
    throw BadInput(file.origin +
                   " holds no partitions; it needs CHARSETs in a NEXUS block, or lines such as DNA, gene1 = 1-100");
  }
  check_partition_names(file);
  assign_sites(listed, sites, file);
  return file;
}

std::string format_charsets(std::span<const PartitionEntry> partitions) {
  std::string text;
  for (const PartitionEntry& partition : partitions) {
    const std::string in_runs = ranges_with_step(partition.sites, 1);
    const std::string by_codon = ranges_with_step(partition.sites, 3);
    text += fmt::format("charset {} ={}; ", nexus_name(partition.name),
                        by_codon.size() < in_runs.size() ? by_codon : in_runs);
  }
  return text;
}

std::string format_partition_file(std::string_view charsets, std::span<const PartitionEntry> partitions) {
  std::string text = fmt::format("#nexus begin sets; {}charpartition models =", charsets);
  for (const PartitionEntry& partition : partitions) {
    text += fmt::format(" {}: {}", quoted_if_any(partition.model, " \t'\"[];:"), nexus_name(partition.name));
    if (partition.tree_length) text += fmt::format("{{{:.8g}}}", *partition.tree_length);
    text += &partition == &partitions.back() ? ';' : ',';
  }
  return text + " end;";
}

}  // namespace yoke::phylo::io
