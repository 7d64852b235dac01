#include "solvate/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "solvate/summary.hpp"

namespace yoke::cli {
namespace {

constexpr std::string_view topology_name = "droplet.pdb";
/// The files that are replaced atomically, which are all but the trajectories.
constexpr std::array<std::string_view, 7> atomic_files{LockedFolder::checkpoint_name,
                                                       topology_name,
                                                       "summary.json",
                                                       "conformers.tsv",
                                                       "torsions.tsv",
                                                       "traces.tsv",
                                                       "traces.svg"};

/// Whether `name` has the form "chain12.dcd".
bool is_trajectory_name(const std::string& name) {
  const std::size_t digits = std::string_view("chain").size();
  const std::size_t after = name.find_first_not_of("0123456789", digits);
  return name.starts_with("chain") && after != digits && after != std::string::npos && name.substr(after) == ".dcd";
}

}  // namespace

std::vector<std::string> RunFolder::files_in(const std::string& path) { return paths_in(path, atomic_files); }

RunFolder::RunFolder(const std::string& path, bool overwrites, const solvate::Molecule& molecule,
                     const solvate::Settings& settings, solvate::Sampler& sampler)
    : folder_(path),
      molecule_(molecule),
      settings_(settings),
      sampler_(sampler),
      atoms_(molecule.atoms.size() + 3 * settings.waters) {
  has_resumed_ = folder_.resume_or_clear(
      overwrites, [&](const std::string& checkpoint) { sampler.resume(checkpoint); },
      [](const std::string& name) { return std::ranges::count(atomic_files, name) > 0 || is_trajectory_name(name); });
  has_resumed_ ? cut_trajectories() : write_checkpoint();
}

void RunFolder::cut_trajectories() const {
  for (std::size_t chain = 0; chain < sampler_.chains(); ++chain) {
    const std::int64_t frames = sampler_.frames(chain);
    std::error_code absent;
    if (frames == 0 ||
        (std::filesystem::file_size(trajectory_of(chain), absent) >= trajectory_bytes(frames) && !absent))
      continue;
    throw BadInput(
        fmt::format("{} lacks some of the {} frames that the checkpoint counts; put it back, or add --overwrite",
                    trajectory_of(chain).string(), frames));
  }
  for (std::size_t chain = 0; chain < sampler_.chains(); ++chain) {
    const std::int64_t frames = sampler_.frames(chain);
    if (frames == 0) {
      std::filesystem::remove(trajectory_of(chain));
      continue;
    }
    const FileHandle file(trajectory_of(chain), O_WRONLY);
    file.write_at(0, solvate::dcd_header(atoms_, frames, settings_));
    file.require(ftruncate(file.descriptor(), static_cast<off_t>(trajectory_bytes(frames))) == 0);
  }
}

std::filesystem::path RunFolder::trajectory_of(std::size_t chain) const {
  return folder_ / fmt::format("chain{:0{}}.dcd", chain + 1, std::to_string(sampler_.chains()).size());
}

std::uint64_t RunFolder::trajectory_bytes(std::int64_t frames) const {
  return solvate::dcd_header(atoms_, 0, settings_).size() +
         frames * solvate::dcd_frame(solvate::Coordinates(atoms_)).size();
}

void RunFolder::add_frame(std::size_t chain, const solvate::Coordinates& droplet) {
  const std::int64_t before = sampler_.frames(chain);
  const FileHandle file(trajectory_of(chain), O_WRONLY | O_CREAT);
  file.write_at(trajectory_bytes(before), solvate::dcd_frame(droplet));
  file.write_at(0, solvate::dcd_header(atoms_, before + 1, settings_));
  unsynced_chains_.insert(chain);
  // A viewer needs the topology, so writing it early lets the user watch a run in progress.
  if (before == 0 && !std::filesystem::exists(folder_ / topology_name)) {
    folder_.write_file(topology_name, [&](const Sink& sink) { solvate::write_pdb(molecule_, droplet, sink); });
  }
}

void RunFolder::write_checkpoint() {
  for (const std::size_t chain : unsynced_chains_) {
    const FileHandle file(trajectory_of(chain), O_WRONLY);
    file.require(fdatasync(file.descriptor()) == 0);
  }
  unsynced_chains_.clear();
  folder_.write_file(LockedFolder::checkpoint_name, [this](const Sink& sink) { sampler_.write_checkpoint(sink); });
}

void RunFolder::write_results(const solvate::Report& report, const Json& summary, OutputErrors& errors) const {
  const auto attempt = [&](std::string_view name, const std::function<void(const Sink&)>& write) {
    errors.attempt([&] { folder_.write_file(name, write); });
  };
  attempt("conformers.tsv", [&](const Sink& sink) { sink(conformer_table(report)); });
  attempt("torsions.tsv", [&](const Sink& sink) { sink(torsion_table(report)); });
  attempt("traces.tsv", [&](const Sink& sink) { sink(trace_table(report)); });
  attempt("traces.svg", [&](const Sink& sink) { solvate::write_plot(report, sink); });
  attempt(topology_name, [&](const Sink& sink) { solvate::write_pdb(molecule_, sampler_.droplet(0), sink); });
  attempt("summary.json", [&](const Sink& sink) { sink(ReportFlags{.json = true}.format(summary)); });
}

}  // namespace yoke::cli
