#include "heat/outputs.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "support/flags.hpp"

namespace yoke::cli {
namespace {

/// Returns a sink that writes to `file`. On ranks other than 0, `file` is null and the sink discards its bytes.
Sink sink_to(OutputFile* file) {
  return file ? file->sink() : [](std::string_view /*bytes*/) {};
}

}  // namespace

FieldFormat format_of(const std::string& path) {
  const std::string extension = CLI::detail::to_lower(std::filesystem::path(path).extension());
  if (extension == ".vti") return FieldFormat::vti;
  if (extension == ".png") return FieldFormat::png;
  if (extension == ".npy" || extension.empty()) return FieldFormat::npy;
  throw UsageError(fmt::format("{} is of no known format; an output ends in .npy, .vti or .png", path));
}

HeatOutputs::HeatOutputs(const HeatFlags& flags, const grid::Machine& machine, const heat::Size& size,
                         OutputErrors& errors)
    : flags_(flags),
      machine_(machine),
      errors_(errors),
      slice_(flags.slice.value_or(heat::Slice{heat::Slice::Axis::z, size.nz / 2})) {
  machine.together([&] {
    const auto axis = static_cast<std::size_t>(slice_.axis);
    if (const std::int64_t cells = std::array{size.nx, size.ny, size.nz}[axis]; flags.slice && slice_.index >= cells) {
      throw InvalidArgument(fmt::format("--slice {0}={1} is outside the grid; {0} goes from 0 to {2}", "xyz"[axis],
                                        slice_.index, cells - 1));
    }
  });
  for (const std::string& path : flags.outputs) final_files_.push_back(open(path));
  if (!flags.checkpoint.empty()) checkpoint_ = open(flags.checkpoint);
}

HeatOutputs::File HeatOutputs::open(const std::string& path) const {
  File file;
  machine_.together([&] {
    // All ranks take part in reading a field, so rank 0 must not stop in the middle of one.
    if (machine_.rank() == 0) file = std::make_unique<OutputFile>(path, OutputFile::Errors::at_commit);
  });
  return file;
}

std::string HeatOutputs::write(const heat::Solver& solver, const std::string& path, const File& file) const {
  const heat::Problem state = solver.state();
  heat::Field& field = *std::get<std::shared_ptr<heat::Field>>(state.initial);
  const Sink sink = sink_to(file.get());
  std::string legend;
  switch (format_of(path)) {
    case FieldFormat::npy: heat::write_npy(field, state.precision, sink); break;
    case FieldFormat::vti:
      heat::write_vti(field, state.precision, state.physics.value_or(heat::Physics()).spacing,
                      static_cast<double>(solver.steps_done()) * solver.time_step(), sink);
      break;
    case FieldFormat::png:
      const auto [lowest, highest] = heat::write_png(field, slice_, sink);
      legend = fmt::format("{} shows {}={}, from {:.6g} in black to {:.6g} in pale yellow", path,
                           "xyz"[static_cast<std::size_t>(slice_.axis)], slice_.index, lowest, highest);
  }
  if (file) file->commit();
  return legend;
}

void HeatOutputs::write_snapshots(const heat::Solver& solver) const {
  for (std::filesystem::path path : flags_.outputs) {
    path.replace_filename(
        fmt::format("{}-{:06}{}", path.stem().string(), solver.steps_done(), path.extension().string()));
    machine_.together([&] {
      std::vector<std::string> inputs = flags_.problem.paths();
      inputs.push_back(flags_.checkpoint);
      check_distinct(std::array{path.string()}, inputs);
    });
    errors_.attempt([&] { write(solver, path, open(path)); });
  }
}

void HeatOutputs::write_checkpoint(const heat::Solver& solver) {
  const File file = std::exchange(has_checkpoint_, true) ? open(flags_.checkpoint) : std::move(checkpoint_);
  const heat::Problem state = solver.state();
  heat::write_checkpoint(state, sink_to(file.get()));
  if (file && !is_overtaken(state)) file->commit();
}

bool HeatOutputs::is_overtaken(const heat::Problem& state) const try {
  if (flags_.overwrites || state.origin == 0 || flags_.checkpoint == "-" ||
      !std::filesystem::is_regular_file(flags_.checkpoint))
    return false;
  const heat::Problem stored = heat::read_checkpoint(flags_.checkpoint);
  return stored.origin == state.origin && stored.steps_done > state.steps_done;
} catch (const Error&) {
  return false;
}

std::vector<std::string> HeatOutputs::write_final(const heat::Solver& solver) {
  if (!flags_.checkpoint.empty()) errors_.attempt([&] { write_checkpoint(solver); });
  std::vector<std::string> legends;
  for (std::size_t output = 0; output < final_files_.size(); ++output) {
    errors_.attempt([&] { legends.push_back(write(solver, flags_.outputs[output], final_files_[output])); });
  }
  std::erase(legends, "");
  return legends;
}

}  // namespace yoke::cli
