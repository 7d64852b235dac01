// Writes and reads checkpoints, in the format that docs/solvate-formats.md describes. A change to the format needs a
// new version number, and a reader for the old version.

#include "io/checkpoint.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/records.hpp"
#include "jobs/rotors.hpp"

namespace yoke::solvate {
namespace {

constexpr files::CheckpointFormat checkpoint_format{"yoke solvate", "YOKESOLV", 2};

/// Whether a run keeps its chains in cells. A run that began in version 1 does not, though no setting asked for that.
enum class Restraint : std::uint64_t { none, cells, none_since_version_1 };  // NOLINT(performance-enum-size): as stored

std::uint64_t digest_of(const std::vector<Conformer>& conformers) {
  Digest digest;
  for (const Conformer& conformer : conformers) {
    for (const auto& [x, y, z] : conformer.solute) digest.add(x, y, z);
  }
  return digest.value();
}

/// Returns the digest of the conformers that have no chain. They matter only because they bound the cells.
std::uint64_t unsampled_digest_of(const System& system) {
  if (system.settings.unrestrained) return 0;
  Digest digest;
  for (const Coordinates& solute : system.unsampled_conformers) {
    for (const auto& [x, y, z] : solute) digest.add(x, y, z);
  }
  return digest.value();
}

Restraint restraint_of(const System& system) {
  if (system.began_in_version_1) return Restraint::none_since_version_1;
  return system.settings.unrestrained ? Restraint::none : Restraint::cells;
}

/// Gives `system` the settings of version 1, and returns how many of its rotors, from the first on, that version has.
std::size_t adopt_version_1(System& system) {
  system.began_in_version_1 = system.settings.unrestrained = true;
  // Version 1 took every atom for planar. Its series are of the angle times that symmetry, so the symmetry must stay.
  Molecule planar = system.molecule;
  for (Angle& angle : planar.angles) angle.radians = std::max(angle.radians, 120 * degree);
  std::vector<Rotor> stored = rotors_of(planar);
  std::erase_if(stored, [&](const Rotor& rotor) { return ends_in_hydrogen(planar, rotor); });
  std::ranges::copy(stored, system.rotors.begin());
  return stored.size();
}

/// Calls `visit(name, value)` for each parameter that a run must share with its checkpoint. `name` describes a
/// mismatch, and each value has eight bytes.
template <class Visit>
void for_each_run_parameter(const System& system, Visit visit) {
  const Settings& settings = system.settings;
  visit("another molecule", digest_of(system.molecule));
  visit("{} waters", std::uint64_t{settings.waters});
  visit("{} chains", std::uint64_t{settings.chains});
  visit("other conformers", digest_of(system.conformers));
  visit("the seed {}", settings.seed);
  visit("a temperature of {} K", settings.kelvin);
  visit("a time step of {} fs", settings.time_step);
  visit("trajectories of {} steps", settings.trajectory_steps);
  visit("a warm-up of {} steps", settings.warm_up_steps);
  visit("a frame every {} moves", settings.frame_every);
  visit("the other precision", static_cast<std::uint64_t>(settings.precision));
  visit(settings.split ? "whole trajectories" : "split steps", static_cast<std::uint64_t>(settings.split));
}

/// Writes or reads one chain's record, depending on `Archive`. `ChainType` is const for a writer. The record has
/// the first `rotors` rotors.
template <class Archive, class ChainType>
void transfer(Archive& archive, ChainType& chain, const System& system, std::uint32_t version, std::size_t rotors) {
  const auto transfer_series = [&](auto& series, std::size_t max_bins) {
    archive.values(series.bin_size);
    archive.list(series.bins, max_bins);
  };
  auto& counters = chain.counters;
  archive.values(counters.moves, counters.samples, counters.sampled_steps, counters.environment,
                 counters.prepared_steps, counters.environment_steps, chain.accepted_moves, chain.unstable_moves,
                 chain.samples_away);
  if (version >= 2) archive.values(chain.outside_moves);
  archive.list(chain.droplet, system.tables.shape.atoms());
  for (auto& series : chain.series) transfer_series(series, Chain::energy_bins);
  for (auto& rotor : std::span(chain.rotors).first(rotors)) {
    archive.values(rotor.samples_away);
    transfer_series(rotor.cosine, Chain::rotor_bins);
    transfer_series(rotor.sine, Chain::rotor_bins);
  }
  archive.end_record();
}

/// Returns whether each count of a chain's statistics is at most the number of its samples.
bool counts_fit_samples(const Chain& chain) {
  const auto fits = [&](auto count) {
    return count >= 0 && count <= static_cast<decltype(count)>(chain.counters.samples);
  };
  const auto series_fits = [&](const Series& series) {
    return series.bin_size >= 1 && fits(series.part(0, 1).count) &&
           std::ranges::all_of(series.bins, [](const Moments& bin) { return bin.count >= 1; });
  };
  const auto rotor_fits = [&](const RotorRecord& rotor) {
    return fits(rotor.samples_away) && series_fits(rotor.cosine) && series_fits(rotor.sine);
  };
  return fits(chain.accepted_moves) && fits(chain.unstable_moves) && fits(chain.outside_moves) &&
         fits(chain.samples_away) && (chain.samples_away == 0 || !chain.rotors.empty()) &&
         std::ranges::all_of(chain.series, series_fits) && std::ranges::all_of(chain.rotors, rotor_fits);
}

/// Returns whether two series have bins of the same sizes, and so will keep them as they grow.
bool are_in_step(const Series& one, const Series& other) {
  return one.bin_size == other.bin_size &&
         std::ranges::equal(one.bins, other.bins, {}, &Moments::count, &Moments::count);
}

bool is_consistent(const Chain& chain, const System& system) {
  constexpr std::int64_t max_count = std::int64_t{1} << 48;  // so that sums over all chains cannot overflow
  const ChainCounters& counters = chain.counters;
  const auto counts = {counters.samples, counters.sampled_steps, counters.environment, counters.prepared_steps,
                       counters.environment_steps};
  return std::min(counts) >= 0 && std::max(counts) < max_count &&
         counters.environment < max_count / preparing_steps(system.settings) && counts_fit_samples(chain) &&
         counters.prepared_steps <= preparing_steps(system.settings) &&
         (chain.droplet.size() == system.tables.shape.atoms() ||
          (chain.droplet.empty() && counters.prepared_steps == 0)) &&
         std::ranges::all_of(chain.series, [&](const Series& each) { return are_in_step(each, chain.series[0]); });
}

}  // namespace

void write_run(const System& system, const RunState& state, const Sink& sink) {
  CheckpointWriter writer(checkpoint_format, sink);
  for_each_run_parameter(system, [&](std::string_view /*name*/, auto value) { writer.values(value); });
  writer.values(restraint_of(system), unsampled_digest_of(system), state.seconds);
  writer.end_record();
  for (const Chain& chain : state.chains)
    transfer(writer, chain, system, checkpoint_format.version, system.rotors.size());
}

RunState read_run(System& system, const std::string& path) {
  CheckpointReader reader(checkpoint_format, path);
  for_each_run_parameter(system, [&](std::string_view name, auto expected) { reader.expect(name, expected); });
  Restraint restraint = Restraint::none_since_version_1;
  std::uint64_t unsampled_digest = 0;
  if (reader.version() >= 2) reader.values(restraint, unsampled_digest);
  RunState state;
  reader.values(state.seconds);
  reader.end_record();
  reader.require(restraint <= Restraint::none_since_version_1);

  std::size_t rotors = system.rotors.size();
  if (restraint == Restraint::none_since_version_1) {
    const std::size_t in_version_1 = adopt_version_1(system);
    if (reader.version() == 1) rotors = in_version_1;
  }
  if (restraint != restraint_of(system)) {
    reader.differs(restraint == Restraint::cells ? "chains that are kept in their conformers" : "unrestrained chains");
  }
  if (unsampled_digest != unsampled_digest_of(system)) reader.differs("other conformers");

  while (state.chains.size() < system.settings.chains) {
    transfer(reader, state.chains.emplace_back(system), system, reader.version(), rotors);
    reader.require(is_consistent(state.chains.back(), system));
  }
  return state;
}

}  // namespace yoke::solvate
