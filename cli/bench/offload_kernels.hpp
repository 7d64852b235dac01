#pragma once

// The kernels of Wende et al. (2014): SGEMM (c = a b, on square column-major matrices), and STREAM's copy (c = a) and
// triad (c = a + 3 b).

#include <algorithm>
#include <cstdint>
#include <span>

#include "yoke/registry.hpp"

namespace yoke::cli {

enum class Operation : std::uint32_t { sgemm, copy, triad };

inline constexpr float triad_factor = 3;
inline constexpr std::size_t max_matrix_side = 16'384;

/// Each array has two parts: the first is sent with the task, and the rest is resident on the device. The arguments are
/// the matrices' side, a (sent, resident), b (sent, resident) and c (resident, sent). For a copy, b is empty.
using OffloadKernel = Kernel<std::uint32_t, In<float>, In<float>, In<float>, In<float>, Out<float>, Result<float>>;

constexpr OffloadKernel kernel_of(Operation operation) {
  return {std::array{"bench.sgemm", "bench.copy", "bench.triad"}.at(static_cast<std::size_t>(operation))};
}

/// Returns the name of the device's BLAS library, with its version and on a CPU its code path, padded with zeros.
inline constexpr Kernel<Result<char>> blas_name_kernel{"bench.blas_name"};

void register_offload_kernels(Registry& registry);

/// The sent parts of the three arrays, or their resident parts.
struct ArrayParts {
  std::span<const float> a;
  std::span<const float> b;
  std::span<float> c;
};

/// The arguments of one BLAS call, c = a b + beta c. Here b and c have `columns` columns, a has `depth` columns, and
/// `side` is the leading dimension of all three.
struct Product {
  int side = 0;
  int columns = 0;
  int depth = 0;
  const float* a = nullptr;
  const float* b = nullptr;
  float beta = 0;
  float* c = nullptr;
};

/// Calls `multiply` for each BLAS call that is needed to compute the columns `begin` to `end` of c. One call is enough,
/// unless the matrices are partly sent and partly resident.
template <class Multiply>
void for_each_product(std::size_t side, const std::array<ArrayParts, 2>& parts, std::size_t begin, std::size_t end,
                      const Multiply& multiply) {
  for (std::size_t before = 0; const ArrayParts& target : parts) {
    const std::size_t first = std::max(begin, before);
    const std::size_t last = std::min(end, before + target.c.size() / side);
    for (std::size_t row = 0; const ArrayParts& factor : parts) {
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

// OpenBLAS and cuBLAS are loaded at their first use, so that other commands neither need them nor wait for them.

void multiply_by_openblas(const Product& product);
std::string openblas_name();

void run_with_cublas(cuda::Context& context, Operation operation, std::size_t side,
                     const std::array<ArrayParts, 2>& parts);
void write_cublas_name(cuda::Context& context, std::span<char> name);

}  // namespace yoke::cli
