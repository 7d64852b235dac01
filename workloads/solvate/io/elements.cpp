#include "io/elements.hpp"

#include <cmath>

#include "io/lines.hpp"

namespace yoke::solvate {

std::string_view element_symbol(int atomic_number) {
  constexpr std::string_view symbols =
      "  H HELIBEB C N O F NENAMGALSIP S CLARK CASCTIV CRMNFECONICUZNGAGEASSEBRKR"
      "RBSRY ZRNBMOTCRURHPDAGCDINSNSBTEI XECSBALACEPRNDPMSMEUGDTBDYHOERTMYBLUHFTAW REOSIRPTAUHGTLPBBIPOATRN";
  const std::size_t first = 2 * static_cast<std::size_t>(atomic_number);
  return atomic_number > 0 && first < symbols.size() ? trimmed(symbols.substr(first, 2)) : "";
}

int guess_atomic_number(std::string_view atom_name, double mass) {
  // Heavy elements are recognised by mass, since the name CL would look like a carbon. Light ones are recognised by
  // name, since hydrogen mass repartitioning changes their masses.
  for (const auto& [number, usual_mass] : {std::pair{11, 22.99},
                                           {14, 28.09},
                                           {17, 35.45},
                                           {20, 40.08},
                                           {26, 55.85},
                                           {34, 78.96},
                                           {35, 79.9},
                                           {53, 126.9}}) {
    if (std::fabs(mass - usual_mass) < 0.2) return number;
  }
  const std::size_t letter = std::min(atom_name.find_first_not_of("0123456789"), atom_name.size());
  for (const int number : {1, 5, 6, 7, 8, 9, 15, 16, 19}) {
    if (to_upper(atom_name.substr(letter, 1)) == element_symbol(number)) return number;
  }
  return 0;
}

}  // namespace yoke::solvate
