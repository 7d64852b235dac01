// Writes and reads checkpoints, in the format that docs/solvate-formats.md describes. A change to the format needs a
// new version number, and a reader for the old version.

#include "io/checkpoint.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/checkpoint_format.hpp"

namespace yoke::solvate {
namespace {

using files::chars_of, files::Checksum, files::checksum_of;

constexpr files::CheckpointFormat checkpoint_format{"yoke solvate", "YOKESOLV", 1};

/// Writes plain values and lists in records, each of which ends with a checksum.
class CheckpointWriter {
 public:
  explicit CheckpointWriter(const Sink& sink) : sink_(sink) {}

  template <class... Plain>
  void values(const Plain&... each) {
    (pending_.append(chars_of(each).data(), sizeof(each)), ...);
  }
  template <class Plain>
  void list(const std::vector<Plain>& elements, std::size_t /*max*/) {
    values(std::uint64_t{elements.size()});
    for (const Plain& element : elements) values(element);
  }
  void end_record() {
    values(checksum_of(pending_));
    sink_(std::exchange(pending_, {}));
  }

 private:
  const Sink& sink_;
  std::string pending_ = checkpoint_format.preamble();
};

/// Reads what `CheckpointWriter` wrote. It has the same functions, so that `transfer` can serve both directions.
class CheckpointReader {
 public:
  explicit CheckpointReader(const std::string& path) : input_(path) { checkpoint_format.read_preamble(input_); }

  template <class... Plain>
  void values(Plain&... each) {
    (read(chars_of(each)), ...);
  }
  template <class Plain>
  void list(std::vector<Plain>& elements, std::size_t max) {
    std::uint64_t size = 0;
    values(size);
    require(size <= max);
    elements.resize(size);
    read({reinterpret_cast<char*>(elements.data()), size * sizeof(Plain)});
  }
  void end_record() {
    const Checksum expected = checksum_;
    Checksum stored = 0;
    values(stored);
    require(stored == expected);
    checksum_ = 0;
  }

  void require(bool is_valid) const {
    if (!is_valid) throw BadInput(fmt::format("{} is damaged, so the run cannot be resumed", input_.origin()));
  }

 private:
  void read(std::span<char> bytes) {
    input_.read(bytes);
    checksum_ = checksum_of(bytes, checksum_);
  }

  files::ByteInput input_;
  Checksum checksum_ = checksum_of(checkpoint_format.preamble());
};

/// A checksum of numbers. They are rounded to float first, so that machines whose maths libraries differ in the last
/// bit of a double get the same digest.
class Digest {
 public:
  template <class... Numbers>
  void add(Numbers... numbers) {
    const std::array<float, sizeof...(Numbers)> rounded{static_cast<float>(numbers)...};
    checksum_ = checksum_of(chars_of(rounded), checksum_);
  }
  std::uint64_t value() const { return checksum_; }

 private:
  Checksum checksum_ = 0;
};

std::uint64_t digest_of(const Molecule& molecule) {
  Digest digest;
  for (const Atom& atom : molecule.atoms)
    digest.add(atom.atomic_number, atom.mass, atom.charge, atom.sigma, atom.epsilon);
  for (const auto& [atoms, stiffness, length] : molecule.bonds) digest.add(atoms[0], atoms[1], stiffness, length);
  for (const auto& [atoms, stiffness, rest] : molecule.angles)
    digest.add(atoms[0], atoms[1], atoms[2], stiffness, rest);
  for (const auto& [atoms, barrier, periodicity, phase] : molecule.torsions) {
    digest.add(atoms[0], atoms[1], atoms[2], atoms[3], barrier, periodicity, phase);
  }
  for (const auto& [atoms, coulomb, lj] : molecule.pairs14) digest.add(atoms[0], atoms[1], coulomb, lj);
  for (const auto& [first, second] : molecule.exclusions) digest.add(first, second);
  return digest.value();
}

std::uint64_t digest_of(const std::vector<Conformer>& conformers) {
  Digest digest;
  for (const Conformer& conformer : conformers) {
    for (const auto& [x, y, z] : conformer.solute) digest.add(x, y, z);
  }
  return digest.value();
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

/// Writes or reads one chain's record, depending on `Archive`. `ChainType` is const for a writer.
template <class Archive, class ChainType>
void transfer(Archive& archive, ChainType& chain, const System& system) {
  const auto transfer_series = [&](auto& series, std::size_t max_bins) {
    archive.values(series.bin_size);
    archive.list(series.bins, max_bins);
  };
  auto& counters = chain.counters;
  archive.values(counters.moves, counters.samples, counters.sampled_steps, counters.environment,
                 counters.prepared_steps, counters.environment_steps, chain.accepted_moves, chain.unstable_moves,
                 chain.samples_away);
  archive.list(chain.droplet, system.tables.shape.atoms());
  for (auto& series : chain.series) transfer_series(series, Chain::energy_bins);
  for (auto& rotor : chain.rotors) {
    archive.values(rotor.samples_away);
    transfer_series(rotor.cosine, Chain::rotor_bins);
    transfer_series(rotor.sine, Chain::rotor_bins);
  }
  archive.end_record();
}

bool is_consistent(const Chain& chain, const System& system) {
  const ChainCounters& counters = chain.counters;
  const auto counts = {counters.samples, counters.sampled_steps, counters.environment, counters.prepared_steps,
                       counters.environment_steps};
  return std::min(counts) >= 0 && std::max(counts) < std::int64_t{1} << 50 &&
         counters.prepared_steps <= preparing_steps(system.settings) &&
         (chain.droplet.size() == system.tables.shape.atoms() ||
          (chain.droplet.empty() && counters.prepared_steps == 0)) &&
         chain.series[Chain::potential].bins.size() == chain.series[Chain::interaction].bins.size();
}

}  // namespace

void write_run(const System& system, const RunState& state, const Sink& sink) {
  CheckpointWriter writer(sink);
  for_each_run_parameter(system, [&](std::string_view /*name*/, auto value) { writer.values(value); });
  writer.values(state.seconds);
  writer.end_record();
  for (const Chain& chain : state.chains) transfer(writer, chain, system);
}

RunState read_run(const System& system, const std::string& path) {
  CheckpointReader reader(path);
  std::string difference;
  for_each_run_parameter(system, [&](std::string_view name, auto expected) {
    decltype(expected) stored{};
    reader.values(stored);
    if (stored != expected && difference.empty()) difference = fmt::format(fmt::runtime(name), stored);
  });
  RunState state;
  reader.values(state.seconds);
  reader.end_record();
  if (!difference.empty()) throw InvalidArgument(fmt::format("{} is of a run with {}", path, difference));

  while (state.chains.size() < system.settings.chains) {
    transfer(reader, state.chains.emplace_back(system), system);
    reader.require(is_consistent(state.chains.back(), system));
  }
  return state;
}

}  // namespace yoke::solvate
