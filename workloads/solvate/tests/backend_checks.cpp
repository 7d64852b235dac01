#include "tests/backend_checks.hpp"

#include <fmt/ranges.h>

#include <map>

#include "jobs/droplet.hpp"
#include "jobs/tables.hpp"
#include "kernels/random.hpp"

namespace yoke::solvate::testing {
namespace {

double max_difference(const std::vector<Point>& first, const std::vector<Point>& second) {
  EXPECT_EQ(first.size(), second.size());
  double largest = 0;
  for (std::size_t index = 0; index < 3 * std::min(first.size(), second.size()); ++index) {
    const double gap = std::fabs(first[index / 3][index % 3] - second[index / 3][index % 3]);
    largest = std::isnan(gap) ? INFINITY : std::max(largest, gap);
  }
  return largest;
}

void expect_near(const Evaluation& found, const Evaluation& expected, Precision precision) {
  const bool is_single = precision == Precision::single;
  SCOPED_TRACE(is_single ? "single" : "double");
  for (std::size_t term = 0; term < term_count; ++term) {
    EXPECT_NEAR(found.energy.terms[term], expected.energy.terms[term], is_single ? 1e-2 : 1e-6) << term_names[term];
  }
  EXPECT_NEAR(found.energy.total(), expected.energy.total(), is_single ? 1e-2 : 1e-6);
  EXPECT_LT(max_difference(found.forces, expected.forces), is_single ? 2e-3 : 1e-6);
}

Evaluation read_reference(const std::string& path) {
  std::map<std::string, double, std::less<>> energies;
  Evaluation stated;
  std::istringstream lines(read_file(path));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string kind;
    std::string name;
    Point numbers{};
    words >> kind >> name >> numbers[0] >> numbers[1] >> numbers[2];
    if (kind == "energy") energies[name] = numbers[0];
    if (kind == "force") stated.forces.push_back(numbers);
  }
  for (std::size_t term = 0; term < term_count; ++term) {
    stated.energy.terms[term] = energies[std::string(term_names[term])];
  }
  EXPECT_NEAR(stated.energy.total(), energies.at("total"), 1e-7);
  return stated;
}

struct MovedDroplet {
  kernels::MoveResult move_result;
  Coordinates droplet;
};

/// Runs one move from `start`, and checks that the solute in the reply matches the droplet on the device.
MovedDroplet run_move(const Device& device, const ForceFieldTables& tables, const Coordinates& start,
                      const kernels::Move& move) {
  const kernels::SystemShape& shape = tables.shape;
  const ResidentTables resident(device, tables);
  const Buffer<double> positions = device.upload(to_soa(shape, start));
  std::vector<double> numbers =
      device.run(kernels::move_kernel(shape, resident.parameters, resident.term_atoms, move, positions));
  const kernels::Reply<kernels::MoveResult> reply{numbers.data()};
  const Coordinates droplet = from_soa(shape, device.download(positions).get().data());
  EXPECT_EQ(from_soa(shape.in_vacuum(), reply.solute()),
            Coordinates(droplet.begin(), droplet.begin() + shape.solute_atoms));
  return {reply.head(), droplet};
}

}  // namespace

Coordinates perturbed_droplet(std::size_t waters) {
  const ForceFieldTables tables(butanol(), waters, {});
  Coordinates droplet = build_droplet(butanol(), centred(butanol(), butanol_conformers()[1]), tables.shape, {});
  for (std::uint32_t atom = 0; atom < droplet.size(); ++atom) {
    const Point shift = kernels::normals({.seed = 7}, atom);
    for (std::size_t axis = 0; axis < 3; ++axis) droplet[atom][axis] += 0.03 * shift[axis];
  }
  return droplet;
}

void expect_openmm_values(const Device& device, const std::string& name) {
  SCOPED_TRACE(name);
  const Molecule molecule = read_prmtop(solvate_data(name.substr(0, name.find('_')) + ".prmtop"));
  const Coordinates coordinates = read_coordinates(solvate_data(name + ".inpcrd"), molecule).at(0);
  const Evaluation expected = read_reference(solvate_data("ref/" + name + ".txt"));
  for (const Precision precision : {Precision::full, Precision::single}) {
    expect_near(evaluate(device, molecule, coordinates, {precision}), expected, precision);
  }
}

void expect_reference_forces(const Device& device, std::size_t waters) {
  SCOPED_TRACE(waters);
  const Coordinates droplet = perturbed_droplet(waters);
  constexpr double tight_wall = 4;
  const Evaluation expected = evaluate(reference_device(), butanol(), droplet, {Precision::full, tight_wall});
  for (const Precision precision : {Precision::full, Precision::single}) {
    expect_near(evaluate(device, butanol(), droplet, {precision, tight_wall}), expected, precision);
  }
}

void expect_reference_moves(const Device& device, std::size_t waters) {
  using kernels::MovePurpose;
  const Coordinates start = perturbed_droplet(waters);
  const ForceFieldTables tables(butanol(), waters, {});
  const auto check = [&](MovePurpose purpose, std::uint32_t steps, double time_step, bool holds, bool is_accepted) {
    SCOPED_TRACE(fmt::format("{} waters, {} steps", waters, steps));
    const kernels::Move move{3, 4, 5, steps, time_step, 0.6, purpose, static_cast<std::uint16_t>(holds)};
    const MovedDroplet found = run_move(device, tables, start, move);
    const MovedDroplet expected = run_move(reference_device(), tables, start, move);
    EXPECT_EQ(found.move_result.is_accepted != 0, is_accepted);
    EXPECT_EQ(found.droplet != start, is_accepted && !(holds && waters == 0));
    EXPECT_EQ(found.droplet[0] != start[0], is_accepted && !holds);
    EXPECT_LT(max_difference(found.droplet, expected.droplet), 1e-9);
    EXPECT_NEAR(found.move_result.energy.total(), evaluate(device, butanol(), found.droplet).energy.total(), 1e-8);
    if (is_accepted) {
      EXPECT_NEAR(found.move_result.energy_change, expected.move_result.energy_change, 1e-7);
    }
  };
  check(MovePurpose::sample, 1, 0.1, false, true);
  check(MovePurpose::sample, 4, 0.1, false, true);
  check(MovePurpose::sample, 6, 20, false, false);
  check(MovePurpose::warm_up, 3, 0.5, true, true);
  check(MovePurpose::quench, 5, 0.5, false, true);
}

void expect_cells_to_hold(const Device& device) {
  using kernels::MovePurpose;
  const Coordinates start = perturbed_droplet(3);
  // The last rotor is given a symmetry of 2. The moves are too short to turn any rotor by a degree.
  std::vector<Rotor> rotors = rotors_of(butanol());
  rotors.at(2).symmetry = 2;
  using Offsets = std::array<double, 3>;  // of a cell's centre from `start`, in degrees
  const auto check = [&](const Offsets& other, const Offsets& own, bool is_inside,
                         MovePurpose purpose = MovePurpose::sample) {
    SCOPED_TRACE(fmt::format("{} against {}", fmt::join(own, " "), fmt::join(other, " ")));
    ForceFieldTables tables(butanol(), 3, {});
    tables.add_cells(rotors, {start, start});
    for (std::size_t rotor = 0; rotor < 3; ++rotor) {
      tables.parameters[kernels::TableLayout(tables.shape).rotors.at(1, rotor)] += other[rotor] * degree;
      tables.parameters[kernels::TableLayout(tables.shape).rotors.at(2, rotor)] += own[rotor] * degree;
    }
    const MovedDroplet moved = run_move(device, tables, start, {3, 4, 5, 3, 0.1, 0.6, purpose, 0, 2});
    EXPECT_EQ(moved.move_result.is_outside == 0, is_inside);
    EXPECT_EQ(moved.move_result.is_accepted != 0, is_inside);
    EXPECT_EQ(moved.droplet != start, is_inside);
  };
  for (const MovePurpose purpose : {MovePurpose::sample, MovePurpose::warm_up, MovePurpose::quench}) {
    check({180, 0, 0}, {58, -58, 58}, true, purpose);
    check({180, 0, 0}, {0, 0, 62}, false, purpose);
  }
  check({180, 0, 0}, {0, 360, 180 - 58}, true);
  check({180, 0, 0}, {0, 180 - 58, 0}, false);
  check({-30, 40, 0}, {48, 0, 0}, true);  // the other centre is 50° away
  check({-30, 40, 0}, {52, 0, 0}, false);
  check({24, 0, 0}, {52, 0, 0}, true);  // the other conformer is a duplicate
  check({20, 0, 0}, {52, 0, 0}, false);
}

}  // namespace yoke::solvate::testing
