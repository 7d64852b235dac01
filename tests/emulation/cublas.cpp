// Emulates the cuBLAS functions that `yoke bench` calls.

#include <cublas_v2.h>

#include "emulation/machine.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): cuBLAS names these

struct cublasContext {
  cudaStream_t stream = nullptr;
};

namespace {

using yoke::emulation::Machine;
using yoke::emulation::require;

/// A view of a column-major matrix.
struct Matrix {
  float& operator()(int row, int column) const {
    return const_cast<float&>(data[std::ptrdiff_t{column} * stride + row]);
  }

  const float* data;
  int rows;
  int columns;
  int stride;
};

/// Enqueues work that checks all the matrices, and sets each element of the last one to `value(row, column)`.
cublasStatus_t fill(cublasHandle_t handle, const std::vector<Matrix>& all,
                    const std::function<float(int, int)>& value) {
  Machine& machine = Machine::instance();
  const std::scoped_lock guard(machine.mutex);
  require(handle->stream != nullptr, "cuBLAS works on a task's stream");
  machine.push(handle->stream, [all, value, &machine] {
    for (const Matrix& each : all) {
      require(each.rows > 0 && each.columns > 0 && each.stride >= each.rows, "a matrix has a shape");
      require(machine.memory.holds(each.data, sizeof(float) * (&each(each.rows, each.columns - 1) - each.data)),
              "a matrix lies in a live allocation");
    }
    for (int column = 0; column < all.back().columns; ++column) {
      for (int row = 0; row < all.back().rows; ++row) all.back()(row, column) = value(row, column);
    }
  });
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetVersion_v2(cublasHandle_t /*handle*/, int* version) {
  *version = 0;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasScopy_v2(cublasHandle_t handle, int n, const float* x, int x_step, float* y, int y_step) {
  const Matrix from{x, 1, n, x_step};
  return fill(handle, {from, {y, 1, n, y_step}}, from);
}

cublasStatus_t cublasSgeam(cublasHandle_t handle, cublasOperation_t a_form, cublasOperation_t b_form, int m, int n,
                           const float* alpha, const float* a, int a_stride, const float* beta, const float* b,
                           int b_stride, float* c, int c_stride) {
  if (a_form != CUBLAS_OP_N || b_form != CUBLAS_OP_N) return CUBLAS_STATUS_NOT_SUPPORTED;
  const Matrix left{a, m, n, a_stride};
  const Matrix right{b, m, n, b_stride};
  return fill(handle, {left, right, {c, m, n, c_stride}},
              [=, alpha = *alpha, beta = *beta](int i, int j) { return alpha * left(i, j) + beta * right(i, j); });
}

cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t a_form, cublasOperation_t b_form, int m, int n,
                              int k, const float* alpha, const float* a, int a_stride, const float* b, int b_stride,
                              const float* beta, float* c, int c_stride) {
  if (a_form != CUBLAS_OP_N || b_form != CUBLAS_OP_N) return CUBLAS_STATUS_NOT_SUPPORTED;
  const Matrix left{a, m, k, a_stride};
  const Matrix right{b, k, n, b_stride};
  const Matrix sum{c, m, n, c_stride};
  return fill(handle, {left, right, sum}, [=, alpha = *alpha, beta = *beta](int i, int j) {
    float product = 0;
    for (int inner = 0; inner < k; ++inner) product += left(i, inner) * right(inner, j);
    return alpha * product + (beta == 0 ? 0 : beta * sum(i, j));
  });
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
