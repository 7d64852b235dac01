#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

namespace yoke::heat {

/// In cells, with one layer of them on every face.
struct Size {
  std::int64_t nx = 0;
  std::int64_t ny = 0;
  std::int64_t nz = 0;

  bool operator==(const Size&) const = default;
};

/// A number for each cell. It is read plane by plane, so nobody has to hold all of it.
class Field {
 public:
  virtual ~Field() = default;

  virtual Size size() const = 0;
  /// For messages.
  virtual std::string name() const = 0;
  /// Fills nx * ny values, with x fastest. Rising `z` is the fastest order.
  virtual void read_plane(std::int64_t z, std::span<double> values) = 0;
};

using Formula = std::function<double(std::int64_t x, std::int64_t y, std::int64_t z)>;
std::shared_ptr<Field> field_of(const Size& size, Formula formula);

/// A NumPy file of the shape (nz, ny, nx), plain or gzip; `-` is standard input. It may hold real numbers, integers or
/// booleans, in either byte order and in C's or Fortran's. Opening and reading throw `BadInput` and `IoError`.
std::shared_ptr<Field> open_npy(const std::string& path);

}  // namespace yoke::heat
