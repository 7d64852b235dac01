#include "engine/program_builder.hpp"

#include <fmt/format.h>

namespace yoke::phylo {

void refuse_size(std::string_view what, std::size_t size, std::size_t needed) {
  throw InvalidArgument(fmt::format("there are {} {}, and must be {}", size, what, needed));
}

void check_sizes(const EigenSystem& system, std::size_t states) {
  check_size("entries of eigenvectors", system.vectors.size(), states * states);
  check_size("entries of their inverse", system.inverse.size(), states * states);
  check_size("eigenvalues", system.values.size(), states);
  if (!system.imaginary_values.empty()) check_size("imaginary parts", system.imaginary_values.size(), states);
}

std::uint32_t ProgramBuilder::add(std::span<const double> values) {
  const auto offset = static_cast<std::uint32_t>(numbers.size());
  numbers.insert(numbers.end(), values.begin(), values.end());
  return offset;
}

std::uint32_t ProgramBuilder::add(const EigenSystem& system, std::size_t states) {
  const std::vector<double>& imaginary = system.imaginary_values;
  const std::uint32_t offset = add(system.vectors);
  add(system.inverse);
  add(system.values);
  numbers.resize(numbers.size() + 2 * states);
  // The imaginary parts, and then the offset from each eigenvalue to its conjugate.
  const std::span<double> complex_parts = std::span(numbers).last(2 * states);
  for (std::size_t k = 0; k + 1 < imaginary.size(); ++k) {
    if (imaginary[k] == 0) continue;
    complex_parts[k] = imaginary[k];
    complex_parts[k + 1] = -imaginary[k];
    complex_parts[states + k] = 1;
    complex_parts[states + ++k] = -1;
  }
  return offset;
}

std::uint32_t ProgramBuilder::add_weights(std::span<const double> category_weights,
                                          std::span<const double> frequencies) {
  const auto offset = static_cast<std::uint32_t>(numbers.size());
  numbers.resize(offset + category_weights.size() * frequencies.size());
  double* next = numbers.data() + offset;
  for (const double weight : category_weights) {
    for (const double frequency : frequencies) *next++ = weight * frequency;
  }
  return offset;
}

}  // namespace yoke::phylo
