#pragma once

#include <cstdint>
#include <memory>

namespace yoke::bench {

inline constexpr std::int64_t heat_nx = 400;
inline constexpr std::int64_t heat_ny = 400;
inline constexpr std::int64_t heat_nz = 300;
inline constexpr double heat_cells = (heat_nx - 2) * (heat_ny - 2) * (heat_nz - 2);

/// The paper's contour and 11-point stencil as plain OpenMP loops, in aligned memory on huge pages.
template <class Real>
class OpenMpHeat {
 public:
  OpenMpHeat();

  /// The paper's method: each thread takes blocks of so many rows through all planes. With 0, threads divide the
  /// planes.
  void advance(int steps, std::int64_t block_rows);
  double mean() const;

 private:
  struct Free {
    void operator()(Real* memory) const;
  };

  std::unique_ptr<Real, Free> now_;
  std::unique_ptr<Real, Free> next_;
};

/// Waits until its threads have stopped spinning, on the cores of the next case.
void rest_openmp();

}  // namespace yoke::bench
