#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "yoke/export.h"

namespace yoke::heat {

/// The size of a grid in cells, including the layer of boundary cells on each face.
struct Size {
  std::int64_t nx = 0;
  std::int64_t ny = 0;
  std::int64_t nz = 0;

  bool operator==(const Size&) const = default;
};

/// A source of one value for each cell of a grid. It is read plane by plane, so the whole field need not fit in memory.
class YOKE_API Field {
 public:
  virtual ~Field() = default;

  virtual Size size() const = 0;
  /// Returns a name for error messages, such as the file's path.
  virtual std::string name() const = 0;
  /// Fills `values` with the nx * ny values of plane `z`, with x varying fastest. Reading the planes in increasing
  /// order is the quickest.
  virtual void read_plane(std::int64_t z, std::span<double> values) = 0;
};

using Formula = std::function<double(std::int64_t x, std::int64_t y, std::int64_t z)>;
/// Returns a field that calls `formula` for each cell whenever a plane is read.
YOKE_API std::shared_ptr<Field> field_of(const Size& size, Formula formula);

/// Opens a NumPy file of the shape (nz, ny, nx) as a field.
///
/// The file may be plain or compressed, and the path `-` means standard input. It may hold real numbers, integers or
/// booleans, in either byte order, and in C or Fortran order.
///
/// Both opening and reading throw `IoError` if the file cannot be read, and `BadInput` if its contents are wrong.
YOKE_API std::shared_ptr<Field> open_npy(const std::string& path);

}  // namespace yoke::heat
