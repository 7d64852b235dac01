#include "jobs/seed_stage.hpp"

#include <algorithm>
#include <utility>

#include "jobs/place_needs.hpp"
#include "kernels/seeds/seed_rule.hpp"
#include "kernels/seeds/seed_search.hpp"

namespace yoke::align {
namespace {

using kernels::Window;

bool seeds_suit(const JobContext& job) {
  const Setup& setup = job.setup;
  kernels::Model model = setup.encoding.model(Ambiguity::none);
  model.mode = static_cast<std::int32_t>(setup.options.mode);
  constexpr std::size_t min_memory_bytes = 128 << 20;
  constexpr std::size_t min_residues = 1 << 14;
  return setup.has_cpu && setup.options.scoring.substitution.alphabet() == Alphabet::nucleotide &&
         job.database->resident() && job.database->residues() >= min_residues &&
         setup.memory_bytes >= min_memory_bytes + 4 * job.database->size() * sizeof(kernels::SequenceRange) &&
         kernels::SeedRule::applies_to(kernels::Rules(model));
}

}  // namespace

SeedStage::SeedStage(const JobContext& job, Pairing pairing, const HitPipeline& hits, const SegmentScan& segments)
    : job_(job),
      hits_(hits),
      segments_(segments),
      is_active_(pairing == Pairing::all && (segments.is_active() || hits.keeps_only_best()) && seeds_suit(job)),
      window_(job.setup, job.progress) {}

void SeedStage::submit(const std::shared_ptr<QueryBlock>& block, std::function<void()> step) {
  if (!is_active_) return step();
  const Targets& targets = *job_.database;
  const auto seeded = std::make_shared<QueryBlock>();
  for (const std::shared_ptr<ScanQuery>& query : block->queries) {
    if (query->residues <= std::min(kernels::max_seeded_length, targets.residues() / 32)) seeded->add(query);
  }
  constexpr std::size_t host_bytes_per_residue = 8;
  TaskWindow::Size size{.host_bytes = host_bytes_per_residue * block->residues, .suits_gpu = false};
  if (blocks_to_skip_ > 0 || seeded->queries.empty()) {
    blocks_to_skip_ -= std::min<std::size_t>(blocks_to_skip_, 1);
    return window_.then(size, std::move(step));
  }

  // A read takes about as long as a few hundred cells for each of its bases, and so does a base of the targets.
  size.cells = 200 * static_cast<double>(4 * seeded->residues + targets.residues());
  job_.progress.plan(size.cells);
  const auto describe = [seeded, &targets] {
    return describe_pair(*seeded->longest_query(seeded->all()).sequence, *targets.at(targets.scan_order()[0]));
  };
  window_.submit(kernels::find_windows, arguments_for(*seeded), size, describe,
                 [this, seeded, step = std::move(step)](std::vector<Window> windows) {
                   take_windows(*seeded, std::move(windows));
                   step();
                 });
}

TaskWindow::Sequences SeedStage::arguments_for(const QueryBlock& block) const {
  const Setup& setup = job_.setup;
  std::vector<kernels::Code> codes;
  codes.reserve(block.residues * job_.frames.query.size());
  std::vector<kernels::SequenceRange> rows;
  std::vector<kernels::Threshold> thresholds;
  for (const std::shared_ptr<ScanQuery>& query : block.queries) {
    kernels::Threshold threshold = scores_needed(hits_, *query);
    threshold.group = static_cast<std::uint32_t>(rows.size());
    for (const Frame strand : job_.frames.query) {
      rows.push_back(setup.encoding.append(query->sequence->letters, Side::query, strand, codes));
      thresholds.push_back(threshold);
    }
  }
  const std::size_t longest = block.longest_query(block.all()).residues;
  TargetArguments targets(setup.encoding, job_.database);
  for (std::size_t target = 0; target < job_.database->size(); ++target)
    targets.add(targets.locate(target, nullptr, setup.whole_region(longest, job_.database->length(target)).target, 1));
  TaskWindow::Sequences sequences(setup.encoding, std::move(codes), std::move(rows), std::move(targets));
  sequences.thresholds = std::move(thresholds);
  return sequences;
}

void SeedStage::take_windows(const QueryBlock& block, std::vector<Window> windows) {
  const std::size_t strands = job_.frames.query.size();
  std::ranges::sort(windows, {},
                    [strands](const Window& window) { return std::pair(window.query / strands, window.target); });
  std::size_t proven = 0;
  for (auto first = windows.begin(); first != windows.end();) {
    const std::size_t query = first->query / strands;
    const auto last =
        std::find_if(first, windows.end(), [&](const Window& window) { return window.query / strands != query; });
    if (take_proof(*block.queries.at(query), {std::exchange(first, last), last})) ++proven;
  }
  failures_ = 16 * proven < block.queries.size() ? failures_ + 1 : 0;
  blocks_to_skip_ = std::min<std::size_t>(failures_ * failures_ / 2, 16);
}

bool SeedStage::take_proof(ScanQuery& query, std::span<const Window> windows) const {
  const std::span<const Frame> strands = job_.frames.query;
  if (std::ranges::count(windows, Window::proof, &Window::target) != std::ssize(strands)) return false;
  const kernels::Threshold needed = scores_needed(hits_, query);
  kernels::Threshold proven = needed;
  proven.min_score = std::ranges::max(windows.last(strands.size()), {}, &Window::score).score;
  for (const Window& window : windows.first(windows.size() - strands.size())) {
    if (window.target >= job_.database->size())
      throw TaskFailed("align.find_windows: the device's result is malformed");
    if (query.places.empty() || query.places.back().best().target != window.target)
      query.places.emplace_back(window.target, proven);
    query.places.back().add({strands[window.query % strands.size()], {window.begin, window.end}, window.score});
    query.best_score = std::max(query.best_score, window.score);
  }

  const std::int32_t lowest = lowest_target_score(hits_, query, query.best_score);
  const auto is_unsettled = [&](const Places& places) {
    return std::max(lowest, needed.cut(places.best().score)) < proven.min_score;
  };
  std::erase_if(query.places, is_unsettled);
  query.is_scanned = lowest >= proven.min_score || query.places.size() == job_.database->size();
  // Short targets are scanned in large pieces, from which a query cannot be left out.
  std::erase_if(query.places,
                [&](const Places& places) { return !query.is_scanned && !segments_.is_long(places.best().target); });
  query.proven_targets = query.places.size();
  return query.is_scanned || query.proven_targets > 0;
}

}  // namespace yoke::align
