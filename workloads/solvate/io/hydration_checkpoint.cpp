// Writes and reads the checkpoints of hydration runs, in the format that docs/solvate-formats.md describes. A change to
// the format, or to the states, needs a new version number and a reader for the old version.

#include "io/hydration_checkpoint.hpp"

#include <cmath>

#include "io/records.hpp"

namespace yoke::solvate {
namespace {

constexpr files::CheckpointFormat hydration_format{"yoke solvate hydration", "YOKEHYDR", 1};
constexpr std::int64_t max_stored_segments = 1'000'000;
constexpr std::int64_t max_stored_vacuum_runs = 10'000;

/// Calls `visit(name, value)` for each parameter that a run must share with its checkpoint.
template <class Visit>
void for_each_hydration_parameter(const HydrationSystem& system, Visit visit) {
  Digest conformers;
  for (const Coordinates& conformer : system.given_conformers) {
    for (const auto& [x, y, z] : conformer) conformers.add(x, y, z);
  }
  visit("another molecule", digest_of(system.molecule));
  visit("other conformers", conformers.value());
  visit("{} waters", std::uint64_t{system.tables.shape.system.waters});
  visit("{} replicas", std::uint64_t{system.settings.replicas});
  visit("the seed {}", system.settings.seed);
  visit("a temperature of {} K", system.settings.kelvin);
}

/// Writes or reads one chain's record, depending on `Archive`. `ChainType` is const for a writer.
template <class Archive, class ChainType>
void transfer_box_chain(Archive& archive, ChainType& chain, const HydrationSystem& system, std::int64_t max_segments) {
  archive.values(chain.segments, chain.unstable_segments);
  archive.list(chain.state, kernels::BoxState::size_for(system.tables.shape.system));
  archive.list(chain.samples, static_cast<std::size_t>(max_segments) * segment_samples);
  archive.end_record();
}

bool is_consistent(const BoxChain& chain, const HydrationSystem& system, std::int64_t max_segments) {
  const auto is_finite = [](const StateEnergies& sample) {
    return sample.volume > 0 &&
           std::ranges::all_of(sample.energies, [](float energy) { return std::isfinite(energy); });
  };
  return chain.segments >= 0 && chain.segments <= max_segments && chain.unstable_segments >= 0 &&
         chain.unstable_segments <= max_stored_segments &&
         chain.state.size() == (chain.segments == 0 ? 0 : kernels::BoxState::size_for(system.tables.shape.system)) &&
         std::ranges::all_of(chain.samples, is_finite);
}

}  // namespace

void write_hydration(const HydrationSystem& system, const HydrationState& state, const Sink& sink) {
  CheckpointWriter writer(hydration_format, sink);
  for_each_hydration_parameter(system, [&](std::string_view /*name*/, auto value) { writer.values(value); });
  writer.values(state.seconds);
  writer.end_record();

  writer.list(state.round.segments, system.cell_count());
  writer.values(state.round.vacuum_runs, std::ssize(state.vacuum_shares));
  for (const std::vector<double>& shares : state.vacuum_shares) writer.list(shares, system.cell_count());
  writer.end_record();
  for (const BoxChain& chain : state.chains) transfer_box_chain(writer, chain, system, chain.segments);
}

HydrationState read_hydration(const HydrationSystem& system, const std::string& path) {
  CheckpointReader reader(hydration_format, path);
  HydrationState state(system);
  for_each_hydration_parameter(system, [&](std::string_view name, auto expected) { reader.expect(name, expected); });
  reader.values(state.seconds);
  reader.end_record();

  Round& round = state.round;
  std::int64_t vacuum_runs = 0;
  reader.list(round.segments, system.cell_count());
  reader.values(round.vacuum_runs, vacuum_runs);
  reader.require(
      round.segments.size() == system.cell_count() && std::ranges::min(round.segments) >= first_round_segments &&
      std::ranges::max(round.segments) <= max_stored_segments && vacuum_runs >= 0 && vacuum_runs <= round.vacuum_runs &&
      round.vacuum_runs <= max_stored_vacuum_runs && (round.vacuum_runs > 1) == (system.cell_count() > 1));
  state.vacuum_shares.resize(static_cast<std::size_t>(vacuum_runs));
  for (std::vector<double>& shares : state.vacuum_shares) {
    reader.list(shares, system.cell_count());
    reader.require(shares.size() == system.cell_count() &&
                   std::ranges::all_of(shares, [](double share) { return share >= 0 && share < 2; }));
  }
  reader.end_record();
  for (std::size_t chain = 0; chain < state.chains.size(); ++chain) {
    const std::int64_t max_segments = round.segments[system.cell_of(chain)];
    transfer_box_chain(reader, state.chains[chain], system, max_segments);
    reader.require(is_consistent(state.chains[chain], system, max_segments));
  }
  return state;
}

}  // namespace yoke::solvate
