#include "heat/with_openmp.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace yoke::bench {
namespace {

constexpr std::int64_t row = heat_nx;
constexpr std::int64_t plane = heat_nx * heat_ny;

template <class Real>
Real* initial_field() {
  constexpr std::size_t page_bytes = 2 << 20;
  const std::size_t bytes = (plane * heat_nz * sizeof(Real) / page_bytes + 1) * page_bytes;
  auto* cells = static_cast<Real*>(std::aligned_alloc(page_bytes, bytes));
  madvise(cells, bytes, MADV_HUGEPAGE);
#pragma omp parallel for
  for (std::int64_t z = 0; z < heat_nz; ++z) {
    for (std::int64_t y = 0; y < heat_ny; ++y) {
      Real* line = cells + z * plane + y * row;
      std::fill_n(line, row, z % (heat_nz - 1) == 0 || y % (heat_ny - 1) == 0 ? 70 : 10);
      line[0] = line[row - 1] = 150;
    }
  }
  return cells;
}

template <class Real>
void step_row(const Real* __restrict u, Real* __restrict next) {
#pragma omp simd
  for (std::int64_t x = 1; x < row - 1; ++x) {
    next[x] = Real(0.19) * u[x] + Real(0.09) * (u[x - 1] + u[x + 1] + u[x - row] + u[x + row]) +
              Real(0.0675) * (u[x - row - 1] + u[x - row + 1] + u[x + row - 1] + u[x + row + 1]) +
              Real(0.09) * (u[x - plane] + u[x + plane]);
  }
}

template <class Real>
void step_rows(const Real* now, Real* next, std::int64_t z, std::int64_t first, std::int64_t end) {
  for (std::int64_t y = first; y < end; ++y) step_row(now + z * plane + y * row, next + z * plane + y * row);
}

}  // namespace

template <class Real>
void OpenMpHeat<Real>::Free::operator()(Real* memory) const {
  std::free(memory);
}

template <class Real>
OpenMpHeat<Real>::OpenMpHeat() : now_(initial_field<Real>()), next_(initial_field<Real>()) {}

template <class Real>
void OpenMpHeat<Real>::advance(int steps, std::int64_t block_rows) {
  for (int step = 0; step < steps; ++step, std::swap(now_, next_)) {
    if (block_rows == 0) {
#pragma omp parallel for
      for (std::int64_t z = 1; z < heat_nz - 1; ++z) step_rows(now_.get(), next_.get(), z, 1, heat_ny - 1);
      continue;
    }
#pragma omp parallel for collapse(2)
    for (std::int64_t y = 1; y < heat_ny - 1; y += block_rows) {
      for (std::int64_t z = 1; z < heat_nz - 1; ++z)
        step_rows(now_.get(), next_.get(), z, y, std::min(y + block_rows, heat_ny - 1));
    }
  }
}

template <class Real>
double OpenMpHeat<Real>::mean() const {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (std::int64_t z = 1; z < heat_nz - 1; ++z) {
    for (std::int64_t y = 1; y < heat_ny - 1; ++y) {
#pragma omp simd reduction(+ : sum)
      for (std::int64_t x = 1; x < row - 1; ++x) sum += now_.get()[z * plane + y * row + x];
    }
  }
  return sum / heat_cells;
}

template class OpenMpHeat<float>;
template class OpenMpHeat<double>;

void rest_openmp() { std::this_thread::sleep_for(std::chrono::milliseconds(50)); }

}  // namespace yoke::bench
