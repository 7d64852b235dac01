#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <variant>

#include "yoke/heat/field.hpp"
#include "yoke/precision.hpp"

namespace yoke::heat {

struct Face {
  enum class Kind : std::uint8_t {
    fixed,      ///< Its cells never change.
    insulated,  ///< They mirror their inner neighbours, so no heat crosses.
    periodic,   ///< They repeat the inner cells at the other end, whose face must be periodic too.
  };

  Kind kind = Kind::fixed;
  /// Of a fixed face. Without one, it keeps the initial field's. Where faces meet, x wins over y, and y over z.
  std::optional<double> temperature;
};

/// x low, x high, y low, y high, z low, z high.
using Faces = std::array<Face, 6>;

/// For du/dt = diffusivity * div(conductivity * grad u) + source, in any consistent units.
struct Physics {
  double diffusivity = 1;
  std::array<double, 3> spacing{1, 1, 1};  ///< In x, y and z.
  /// Without one, nine tenths of the stable limit.
  std::optional<double> time_step;
  /// Relative, and not negative. Between two cells it is their harmonic mean. Without one it is 1.
  std::shared_ptr<Field> conductivity;
};

/// The defaults are the run of Hernández et al. (2020).
struct Problem {
  /// The initial temperature and faces of one of their contours, from 1 to 7. Throws `InvalidArgument`.
  void set_contour(int number);

  Size size{800, 400, 600};
  Precision precision = Precision::full;
  /// For the 7-point stencil. Without it, the 11-point one has fixed weights and a time step of 1.
  std::optional<Physics> physics;
  std::variant<double, std::shared_ptr<Field>> initial = 10.0;
  Faces faces{Face{.temperature = 150}, {.temperature = 150}, {.temperature = 70},
              {.temperature = 70},      {.temperature = 70},  {.temperature = 70}};
  /// In degrees for each unit of time.
  std::shared_ptr<Field> source;
  /// How many steps the initial field has behind it.
  std::int64_t steps_done = 0;
};

}  // namespace yoke::heat
