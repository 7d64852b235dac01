#pragma once

#include <cstdint>
#include <memory>

namespace yoke::bench {

inline constexpr std::int64_t heat_nx = 400;
inline constexpr std::int64_t heat_ny = 400;
inline constexpr std::int64_t heat_nz = 300;
inline constexpr double heat_cells = (heat_nx - 2) * (heat_ny - 2) * (heat_nz - 2);

/// The baseline for the heat solver: the test case and 11-point stencil of Hernández et al. (2020) as plain OpenMP
/// loops. Its arrays are aligned and on huge pages.
template <class Real>
class OpenMpHeat {
 public:
  OpenMpHeat();

  /// Runs the steps with that paper's blocking: each thread takes blocks of `block_rows` rows through all planes. If
  /// `block_rows` is 0, the threads divide the planes instead.
  void advance(int steps, std::int64_t block_rows);
  double mean() const;

 private:
  struct Free {
    void operator()(Real* memory) const;
  };

  std::unique_ptr<Real, Free> now_;
  std::unique_ptr<Real, Free> next_;
};

/// Waits until OpenMP's threads have stopped spinning, so that they don't slow the next measurement.
void rest_openmp();

}  // namespace yoke::bench
