#pragma once

// Physical constants and fixed force-field parameters, in the units of yoke/solvate/molecule.hpp.

#include <numbers>

namespace yoke::solvate {

inline constexpr double coulomb_constant = 332.06371329919;
inline constexpr double boltzmann_constant = 0.0019872042586;
/// Converts a force in kcal/mol/Å, divided by a mass in g/mol, to an acceleration in Å/fs².
inline constexpr double acceleration_unit = 4.184e-4;
inline constexpr double degree = std::numbers::pi / 180;

inline constexpr double wall_stiffness = 10;
inline constexpr double tether_stiffness = 10;

/// The coefficients A and B of the Lennard-Jones potential A/r¹² - B/r⁶.
struct LennardJones {
  static constexpr LennardJones of(double sigma, double epsilon) {
    const double sixth = sigma * sigma * sigma * sigma * sigma * sigma;
    return {4 * epsilon * sixth * sixth, 4 * epsilon * sixth};
  }

  double repulsion;
  double dispersion;
};

/// The flexible TIP3P water model. Only the oxygen has a Lennard-Jones term. Its charge is -2 times a hydrogen's.
namespace tip3p {

inline constexpr double hydrogen_charge = 0.417;
inline constexpr double oxygen_mass = 15.99943;
inline constexpr double hydrogen_mass = 1.007947;
inline constexpr double sigma = 3.150752406575;
inline constexpr double epsilon = 0.152;
inline constexpr double repulsion = LennardJones::of(sigma, epsilon).repulsion;
inline constexpr double dispersion = LennardJones::of(sigma, epsilon).dispersion;
inline constexpr double bond_stiffness = 553;
inline constexpr double bond_length = 0.9572;
inline constexpr double angle_stiffness = 100;
inline constexpr double angle = 104.52 * degree;

}  // namespace tip3p

}  // namespace yoke::solvate
