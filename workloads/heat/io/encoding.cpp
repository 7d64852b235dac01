#include "io/encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>
#include <vector>

#include "yoke/error.hpp"

namespace yoke::heat {
namespace {

/// An IEEE 754 half-precision number, which is NumPy's float16.
struct Half {
  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double magnitude = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                             : exponent == 0 ? std::ldexp(fraction, -24)
                                             : std::ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 != 0 ? -magnitude : magnitude;
  }

  std::uint16_t bits;
};

using Decoder = void (*)(const char* bytes, bool big_endian, std::span<double> values);

template <class Number>
void decode_as(const char* bytes, bool big_endian, std::span<double> values) {
  for (double& value : values) {
    std::array<char, sizeof(Number)> stored{};
    std::memcpy(stored.data(), std::exchange(bytes, bytes + sizeof(Number)), sizeof(Number));
    if (big_endian) std::ranges::reverse(stored);
    value = static_cast<double>(std::bit_cast<Number>(stored));
  }
}

template <class... Numbers>
Decoder decoder_among(std::size_t bytes) {
  Decoder found = nullptr;
  ((found = sizeof(Numbers) == bytes ? decode_as<Numbers> : found), ...);
  return found;
}

Decoder decoder_of(const NumberType& type) {
  switch (type.kind) {
    case 'f': return decoder_among<Half, float, double>(type.bytes);
    case 'i': return decoder_among<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(type.bytes);
    case 'u':
    case 'b': return decoder_among<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(type.bytes);
    default: return nullptr;
  }
}

template <class T>
std::string_view as_text(const std::vector<T>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T)};
}

}  // namespace

bool NumberType::is_known() const { return decoder_of(*this) != nullptr; }

void NumberType::decode(std::span<const char> stored, std::span<double> values) const {
  decoder_of (*this)(stored.data(), big_endian, values);
}

void write_planes(Field& field, Precision precision, const Sink& sink) {
  const Size size = field.size();
  std::vector<double> values(size.nx * size.ny);
  std::vector<float> rounded;
  for (std::int64_t z = 0; z < size.nz; ++z) {
    field.read_plane(z, values);
    if (precision == Precision::single) rounded.assign(values.begin(), values.end());
    sink(precision == Precision::single ? as_text(rounded) : as_text(values));
  }
}

void check_plane(const Field& field, std::int64_t z, std::span<const double> values) {
  const Size size = field.size();
  if (z >= 0 && z < size.nz && std::ssize(values) == size.nx * size.ny) return;
  throw InvalidArgument(fmt::format("{} has no plane {} of {} cells", field.name(), z, values.size()));
}

}  // namespace yoke::heat
