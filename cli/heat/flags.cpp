#include "heat/flags.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "heat/outputs.hpp"
#include "support/flags.hpp"

namespace yoke::cli {
namespace {

constexpr std::int64_t max_steps = std::int64_t{1} << 53;
constexpr std::size_t max_outputs = 8;

/// Splits `list` at `separator`, and returns the items in lower case and without surrounding blanks.
std::vector<std::string> split_list(const std::string& list, char separator) {
  std::vector<std::string> items = CLI::detail::split(CLI::detail::to_lower(list), separator);
  for (std::string& item : items) CLI::detail::trim(item);
  return items;
}

/// Adds an option whose value is a number of steps.
template <class Destination>
CLI::Option* add_steps(CLI::App& command, const std::string& name, Destination& destination, std::int64_t min_steps,
                       const std::string& help) {
  return command
      .add_option_function<std::int64_t>(
          name, [&destination](std::int64_t steps) { destination = steps; }, help)
      ->transform(whole_number(min_steps, max_steps))
      ->type_name("N");
}

/// Parses a list of `Count` items. A single item is repeated `Count` times. Returns nothing if the list is invalid.
template <class Item, std::size_t Count, class Parse>
std::optional<std::array<Item, Count>> parse_list(const std::string& text, char separator, Parse parse) {
  const std::vector<std::string> items = split_list(text, separator);
  if (items.size() != 1 && items.size() != Count) return std::nullopt;
  std::array<Item, Count> parsed{};
  for (std::size_t index = 0; index < Count; ++index) {
    const std::optional<Item> item = parse(items[index % items.size()]);
    if (!item) return std::nullopt;
    parsed[index] = *item;
  }
  return parsed;
}

std::optional<heat::Size> parse_size(const std::string& text) {
  const auto sides = parse_list<std::int64_t, 3>(text, 'x', parse_argument<std::int64_t>);
  return sides ? std::optional(heat::Size{(*sides)[0], (*sides)[1], (*sides)[2]}) : std::nullopt;
}

std::optional<heat::Face> parse_face(const std::string& word) {
  if (word == "insulated") return heat::Face{heat::Face::Kind::insulated};
  if (word == "periodic") return heat::Face{heat::Face::Kind::periodic};
  const std::optional<double> temperature = parse_argument<double>(word);
  return temperature || word == "fixed" ? std::optional(heat::Face{.temperature = temperature}) : std::nullopt;
}

std::optional<heat::Slice> parse_slice(const std::string& text) {
  const std::vector<std::string> items = split_list(text, '=');
  if (items.size() != 2 || (items[0] != "x" && items[0] != "y" && items[0] != "z")) return std::nullopt;
  const std::optional<std::int64_t> index = parse_argument<std::int64_t>(items[1]);
  return index >= 0 ? std::optional(heat::Slice{static_cast<heat::Slice::Axis>(items[0][0] - 'x'), *index})
                    : std::nullopt;
}

std::optional<std::int64_t> parse_interval(const std::string& text) {
  if (CLI::detail::to_lower(text) == "never") return heat::Schedule::never;
  const std::optional<std::int64_t> steps = parse_argument<std::int64_t>(text);
  return steps >= 0 ? steps : std::nullopt;
}

}  // namespace

void ProblemFlags::add_to(CLI::App& command) {
  const auto options = {
      add_parsed(command, "--size", size, parse_size, "a size such as 800x400x600",
                 "Cells in x, y and z, faces included (default: a file's, or 800x400x600)")
          ->type_name("NXxNYxNZ"),
      add_choice<int>(command, "--stencil", stencil, {{"11", 11}, {"7", 7}},
                      "The fixed weights of the paper by Hernandez et al. (2020), or the physical ones (default: 11, "
                      "or 7 with any of its options)"),
      add_precision(command, precision, "Of the field; float is the same as single"),
      command.add_option("--contour", contour, "The paper's initial temperature and faces of this number (default: 6)")
          ->transform(whole_number(1, 7))
          ->type_name("N"),
      command.add_option("--initial", initial, "A temperature, or a field of the shape (nz, ny, nx)")
          ->type_name("X|FILE.npy"),
      add_parsed(
          command, "--faces", faces,
          [](const std::string& text) { return parse_list<heat::Face, 6>(text, ',', parse_face); },
          "a list of one or six faces, each a temperature, fixed, insulated or periodic",
          "x low, x high, y low, y high, z low, z high, or one for all: a temperature, insulated, periodic, or "
          "fixed as it starts (default: a file's own, or the contour's)")
          ->type_name("LIST"),
      command.add_option("--source", source, "Degrees gained in a unit of time, by cell")->type_name("FILE.npy"),
      add_positive(command, "--diffusivity", diffusivity, "For stencil 7 (default: 1)"),
      add_parsed(
          command, "--spacing", spacing,
          [](const std::string& text) { return parse_list<double, 3>(text, ',', parse_positive); },
          "one or three positive numbers", "For stencil 7: between cells, or in x, y and z (default: 1)")
          ->type_name("H|HX,HY,HZ"),
      add_positive(command, "--time-step", time_step, "For stencil 7 (default: 0.9 of the stable limit)"),
      command.add_option("--conductivity", conductivity, "For stencil 7: a factor of the diffusivity, by cell")
          ->type_name("FILE.npy")};
  put_in_group("Problem", options);
  CLI::Option* restart_option = command.add_option("--restart", restart, "Take the whole problem from a checkpoint");
  restart_option->type_name("FILE")->group("Problem");
  for (CLI::Option* option : options) restart_option->excludes(option);
}

std::vector<std::string> ProblemFlags::paths() const {
  return {parse_argument<double>(initial) ? "" : initial, conductivity, source, restart};
}

void ProblemFlags::check() const {
  if (stencil == 11 && is_physical()) {
    throw UsageError(
        "stencil 11 has fixed weights; --diffusivity, --spacing, --time-step and --conductivity need --stencil 7");
  }
  if (std::ranges::count(paths(), "-") > 1) throw UsageError("only one of the inputs can be standard input");
}

heat::Problem ProblemFlags::problem() const {
  if (!restart.empty()) return heat::read_checkpoint(restart);
  heat::Problem result{.precision = precision};
  const auto open_field = [&result](const std::string& path) {
    const std::shared_ptr<heat::Field> field = path.empty() ? nullptr : heat::open_npy(path);
    if (field) result.size = field->size();
    return field;
  };
  result.source = open_field(source);
  if (stencil == 7 || is_physical()) {
    result.physics = {diffusivity.value_or(1), spacing.value_or(heat::Physics().spacing), time_step,
                      open_field(conductivity)};
  }
  if (contour > 0) result.set_contour(contour);
  if (const std::optional<double> temperature = parse_argument<double>(initial)) {
    result.initial = *temperature;
  } else if (!initial.empty()) {
    result.initial = open_field(initial);
    if (contour == 0) result.faces = {};
  }
  result.faces = faces.value_or(result.faces);
  result.size = size.value_or(result.size);
  return result;
}

void HeatFlags::add_to(CLI::App& command) {
  using heat::Halo, heat::Strategy;
  problem.add_to(command);
  CLI::Option* steps_option =
      add_steps(command, "--steps", steps, 0, "Steps to take (default: 1000, or 1000000 with --tolerance)");
  CLI::Option* tolerance_option =
      add_positive(command, "--tolerance", tolerance, "Stop early once no cell changes by so much in a step");
  put_in_group("Duration",
               {steps_option,
                add_steps(command, "--last-step", last_step, 0, "The same, but counting the steps before a restart")
                    ->excludes(steps_option),
                tolerance_option,
                add_steps(command, "--check-every", check_every, 1, "Steps between such checks (default: 100)")
                    ->needs(tolerance_option)});
  put_in_group(
      "Slabs",
      {add_choice<Halo>(command, "--halo", schedule.halo, {{"exact", Halo::exact}, {"stale", Halo::stale}},
                        "K planes deep and without error, or the paper's approximation (default: exact)"),
       add_parsed(command, "--exchange-every", schedule.exchange_every, parse_interval, "a number of steps, or never",
                  "Steps between exchanges (default: up to 16 if exact, 1 if stale)")
           ->type_name("K|never"),
       command.add_flag("--report-error", reports_error,
                        "Also run with exact halos, and report the greatest error in percent"),
       add_choice<Strategy>(
           command, "--strategy", schedule.strategy,
           {{"async", Strategy::async}, {"barrier", Strategy::barrier}, {"fork-join", Strategy::fork_join}},
           "How the host drives the devices (default: async)")});
  CLI::Option* output_option = command.add_option(
      "-o,--output", outputs, "Write the last field as .npy, .vti, or a slice as .png; repeat for several");
  CLI::Option* checkpoint_option = command.add_option(
      "--checkpoint", checkpoint, "Save the run there at the end or at a signal. The same command goes on from it");
  put_in_group(
      "Output",
      {output_option->type_name("FILE")->allow_extra_args(false),
       add_parsed(command, "--slice", slice, parse_slice, "a slice such as z=48", "Of a .png (default: the middle z)")
           ->type_name("AXIS=INDEX"),
       add_steps(command, "--snapshot-every", snapshot_every, 1,
                 "Also write each output every N steps, as in NAME-000100.vti")
           ->needs(output_option),
       checkpoint_option->type_name("FILE"),
       add_steps(command, "--checkpoint-every", checkpoint_every, 1, "Also replace the checkpoint every N steps")
           ->needs(checkpoint_option),
       command.add_flag("--overwrite", overwrites, "Begin anew, even if the checkpoint is there")
           ->needs(checkpoint_option),
       command.add_flag("--json", json, "Print the report as JSON in place of a table"),
       command.add_flag("-q,--quiet", quiet, "Print nothing but results and errors")});
  machine.add_to(command);
  // An empty path usually comes from an unset shell variable, and must not be taken for an absent option.
  for (const char* name : {"--initial", "--source", "--conductivity", "--restart", "--checkpoint"}) {
    command.get_option(name)->check([](const std::string& path) { return path.empty() ? "it is empty" : ""; });
  }
}

void HeatFlags::check() const {
  problem.check();
  if (outputs.size() > max_outputs)
    throw UsageError(fmt::format("{} outputs are too many; the limit is {}", outputs.size(), max_outputs));
  std::vector<FieldFormat> formats;
  for (const std::string& path : outputs) formats.push_back(format_of(path));
  if (slice && std::ranges::count(formats, FieldFormat::png) == 0)
    throw UsageError("--slice needs an output that ends in .png");

  std::vector<std::string> written = outputs;
  written.push_back(machine.devices.trace_path);
  check_distinct(written, problem.paths());
  // The checkpoint may replace the file given to --restart, but no other input.
  written.push_back(checkpoint);
  check_distinct(written, std::array{problem.paths()[0], problem.conductivity, problem.source});
  if (std::ranges::count(written, "-") + (json ? 1 : 0) > 1) throw UsageError("only one output can be standard output");
  const auto is_stream = [](const std::string& path) { return path == "-" || std::filesystem::is_other(path); };
  if ((snapshot_every > 0 && std::ranges::any_of(outputs, is_stream)) ||
      (checkpoint_every > 0 && is_stream(checkpoint))) {
    throw UsageError("what is written again and again needs a file's name");
  }
}

}  // namespace yoke::cli
