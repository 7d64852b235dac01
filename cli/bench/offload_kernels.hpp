#pragma once

// The kernels of Wende et al. (2014): c = a b on square matrices by columns, c = a, and c = a + 3 b.

#include <algorithm>
#include <cstdint>
#include <span>

#include "yoke/registry.hpp"

namespace yoke::cli {

enum class Operation : std::uint32_t { sgemm, copy, triad };

inline constexpr float triad_factor = 3;
inline constexpr std::size_t max_matrix_side = 16'384;

/// Each array comes in two pieces: a first that travels with the task, and a rest that is resident. After the matrices'
/// side come those of a and b, and then those of c in reverse. A copy has no b.
using OffloadKernel = Kernel<std::uint32_t, In<float>, In<float>, In<float>, In<float>, Out<float>, Result<float>>;

constexpr OffloadKernel kernel_of(Operation operation) {
  return {std::array{"bench.sgemm", "bench.copy", "bench.triad"}.at(static_cast<std::size_t>(operation))};
}

/// Gives the library and the code that the device multiplies with, padded with zeros.
inline constexpr Kernel<Result<char>> blas_name_kernel{"bench.blas_name"};

void register_offload_kernels(Registry& registry);

/// One piece of each array.
struct Pieces {
  std::span<const float> a;
  std::span<const float> b;
  std::span<float> c;
};

/// c = a b + beta c, for `columns` of b and c, and `depth` columns of a. All have `side` between their columns.
struct Product {
  int side = 0;
  int columns = 0;
  int depth = 0;
  const float* a = nullptr;
  const float* b = nullptr;
  float beta = 0;
  float* c = nullptr;
};

/// Calls `multiply` with the products that make up these columns of c: one, unless only some of the data is sent.
template <class Multiply>
void for_each_product(std::size_t side, const std::array<Pieces, 2>& pieces, std::size_t begin, std::size_t end,
                      const Multiply& multiply) {
  for (std::size_t before = 0; const Pieces& target : pieces) {
    const std::size_t first = std::max(begin, before);
    const std::size_t last = std::min(end, before + target.c.size() / side);
    for (std::size_t row = 0; const Pieces& factor : pieces) {
      const std::size_t depth = factor.a.size() / side;
      if (first >= last || depth == 0) continue;
      const std::size_t offset = (first - before) * side;
      multiply(Product{static_cast<int>(side), static_cast<int>(last - first), static_cast<int>(depth), factor.a.data(),
                       target.b.data() + offset + row, row == 0 ? 0.0F : 1.0F, target.c.data() + offset});
      row += depth;
    }
    before += target.c.size() / side;
  }
}

// Both libraries are loaded at their first use, so that no other command needs them or waits for them.

void multiply_by_openblas(const Product& product);
std::string openblas_name();

void run_by_cublas(cuda::Context& context, Operation operation, std::size_t side, const std::array<Pieces, 2>& pieces);
void write_cublas_name(cuda::Context& context, std::span<char> name);

}  // namespace yoke::cli
