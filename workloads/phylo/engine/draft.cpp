#include "engine/draft.hpp"

#include <fmt/format.h>

namespace yoke::phylo {

void check_size(std::string_view what, std::size_t size, std::size_t needed) {
  if (size != needed) throw InvalidArgument(fmt::format("there are {} {}, and must be {}", size, what, needed));
}

std::uint32_t Draft::add(std::span<const double> values) {
  const auto place = static_cast<std::uint32_t>(numbers.size());
  numbers.insert(numbers.end(), values.begin(), values.end());
  return place;
}

std::uint32_t Draft::add(const EigenSystem& system, std::size_t states) {
  check_size("entries of eigenvectors", system.vectors.size(), states * states);
  check_size("entries of their inverse", system.inverse.size(), states * states);
  check_size("eigenvalues", system.values.size(), states);
  const std::vector<double>& imaginary = system.imaginary_values;
  if (!imaginary.empty()) check_size("imaginary parts", imaginary.size(), states);

  const std::uint32_t place = add(system.vectors);
  add(system.inverse);
  add(system.values);
  numbers.resize(numbers.size() + 2 * states);
  const std::span<double> turns = std::span(numbers).last(2 * states);
  for (std::size_t k = 0; k + 1 < imaginary.size(); ++k) {
    if (imaginary[k] == 0) continue;
    turns[k] = imaginary[k];
    turns[k + 1] = -imaginary[k];
    turns[states + k] = 1;
    turns[states + ++k] = -1;
  }
  return place;
}

}  // namespace yoke::phylo
