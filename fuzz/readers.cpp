// Fuzzes the file readers, by giving each input to all of them. A reader must either succeed or throw a `yoke::Error`.

#include <cstdlib>
#include <random>
#include <vector>

#include "checkpoints.hpp"
#include "io/partition_file.hpp"
#include "models/model.hpp"
#include "wire/key.hpp"
#include "yoke/align/scoring.hpp"
#include "yoke/error.hpp"
#include "yoke/heat/files.hpp"
#include "yoke/phylo/alignment.hpp"
#include "yoke/phylo/tree.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void try_sequences(const std::string& path) {
  const auto source = align::read_sequences(path);
  while (const auto record = source->next()) {
    require(!record->name.empty());
    require(record->letters.find_first_of("-.~ 0123456789") == std::string::npos);
    require(record->quality.empty() || record->quality.size() == record->letters.size());
    require(record->description.find_first_of("\t\n") == std::string::npos);
  }
}

void try_matrix(const std::string& path) { align::with_default_gaps(align::Substitution::from_file(path)); }

void try_alignment(const std::string& path) {
  const phylo::Alignment alignment = phylo::read_alignment(path);
  require(alignment.names.size() == alignment.rows.size());
  for (const std::string& row : alignment.rows) require(row.size() == alignment.rows[0].size());
}

void try_trees(const std::string& path) {
  const auto source = phylo::read_trees(path);
  while (const auto tree = source->next()) require(phylo::parse_newick(to_newick(*tree)).nodes == tree->nodes);
}

void try_partitions(const std::string& path) {
  constexpr std::size_t sites = 60;
  std::vector<bool> is_taken(sites);
  for (const phylo::io::PartitionEntry& partition : phylo::io::read_partition_file(path, sites).partitions) {
    require(!partition.sites.empty());
    for (const std::size_t site : partition.sites) {
      require(site < sites && !is_taken[site]);
      is_taken[site] = true;
    }
  }
}

void try_paml(const std::string& path) { phylo::parse_model(path); }

/// Reads the field unless it is large. A header may declare a size that no machine can hold, which only a solver
/// checks.
void read_if_small(heat::Field& field) {
  const auto [nx, ny, nz] = field.size();
  if (std::max({nx, ny, nz}) > 64) return;
  std::vector<double> plane(nx * ny);
  for (std::int64_t z = 0; z < nz; ++z) field.read_plane(z, plane);
}

void try_npy(const std::string& path) { read_if_small(*heat::open_npy(path)); }

void try_heat_checkpoint(const std::string& path) {
  read_if_small(*std::get<std::shared_ptr<heat::Field>>(heat::read_checkpoint(path).initial));
}

void try_prmtop(const std::string& path) { solvate::rotors_of(solvate::read_prmtop(path)); }

void try_coordinates(const std::string& path) {
  const solvate::Molecule& butanol = fuzz::butanol();
  for (const solvate::Coordinates& each : solvate::read_coordinates(path, butanol))
    require(each.size() >= butanol.atoms.size());
}

void try_key(const std::string& path) { wire::Key::read(path); }

/// Random bytes would never pass a checkpoint's checksums, so the input only seeds the edits of a valid checkpoint.
void try_edited_checkpoint(const std::string& input) {
  static const std::vector<fuzz::Checkpoint> samples = [] {
    try {
      return fuzz::sample_checkpoints();
    } catch (const Error& error) {
      throw std::logic_error(error.what());  // `attempt` would take it for a refusal
    }
  }();
  std::array<std::uint8_t, 64> edits{};
  std::ranges::generate(edits, std::mt19937(files::checksum_of(input)));
  fuzz::Editor editor(edits.data(), edits.size());
  samples[editor.below(samples.size())].resume_edited(editor);
}

/// Parses a model string. It skips text with a slash, which the parser might open as a file on this machine.
void try_model(const std::string& text) {
  if (text.find('/') == std::string::npos) phylo::parse_model(text);
}

void attempt(void (*parse)(const std::string&), const std::string& input) {
  try {
    parse(input);
  } catch (const Error& error) {
    require(*error.what() != 0);
  }
}

}  // namespace
}  // namespace yoke

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace yoke;
  const std::string input(bytes, bytes + size);
  const std::string path = fuzz::file_with(input);
  for (const auto parse : {try_sequences, try_matrix, try_alignment, try_trees, try_partitions, try_paml, try_npy,
                           try_heat_checkpoint, try_prmtop, try_coordinates, try_key}) {
    attempt(parse, path);
  }
  attempt(try_model, input);
  attempt(try_edited_checkpoint, input);
  return 0;
}
