// The GPU implementation of the offload kernels. It loads cuBLAS at run time.

#include <cublas_v2.h>

#include <climits>
#include <map>
#include <mutex>

#include "bench/loaded_library.hpp"
#include "bench/offload_kernels.hpp"
#include "yoke/cuda.hpp"

namespace yoke::cli {
namespace {

const LoadedLibrary& cublas() {
  static const LoadedLibrary library(fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR).c_str(),
                                     "the device's machine needs cuBLAS on its library path");
  return library;
}

void check_cublas(cublasStatus_t status, std::string_view call) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw TaskFailed(fmt::format("{} failed with status {}", call, static_cast<int>(status)));
}

#define YOKE_CUBLAS(function, ...) check_cublas(cublas().find<decltype(function)>(#function)(__VA_ARGS__), #function)

/// Returns the cuBLAS handle for `stream`. Each stream needs its own, because a handle owns working memory. Handles are
/// never destroyed, since a device keeps its streams.
cublasHandle_t handle_of(cudaStream_t stream) {
  static std::mutex mutex;
  static std::map<cudaStream_t, cublasHandle_t> handles;
  const std::scoped_lock guard(mutex);
  cublasHandle_t& handle = handles[stream];
  if (!handle) YOKE_CUBLAS(cublasCreate_v2, &handle);
  YOKE_CUBLAS(cublasSetStream_v2, handle, stream);
  return handle;
}

}  // namespace

void run_with_cublas(cuda::Context& context, Operation operation, std::size_t side,
                     const std::array<ArrayParts, 2>& parts) {
  constexpr float one = 1;
  cublasHandle_t handle = handle_of(context.stream());
  if (operation == Operation::sgemm) {
    return for_each_product(side, parts, 0, side, [&](const Product& each) {
      YOKE_CUBLAS(cublasSgemm_v2, handle, CUBLAS_OP_N, CUBLAS_OP_N, each.side, each.columns, each.depth, &one, each.a,
                  each.side, each.b, each.side, &each.beta, each.c, each.side);
    });
  }
  for (const auto& [a, b, c] : parts) {
    if (c.size() > INT_MAX) throw InvalidArgument("cuBLAS counts elements in 32 bits");
    const auto size = static_cast<int>(c.size());
    if (size == 0) continue;
    if (operation == Operation::copy) {
      YOKE_CUBLAS(cublasScopy_v2, handle, size, a.data(), 1, c.data(), 1);
    } else {
      YOKE_CUBLAS(cublasSgeam, handle, CUBLAS_OP_N, CUBLAS_OP_N, size, 1, &one, a.data(), size, &triad_factor, b.data(),
                  size, c.data(), size);
    }
  }
}

void write_cublas_name(cuda::Context& context, std::span<char> name) {
  int version = 0;
  YOKE_CUBLAS(cublasGetVersion_v2, handle_of(context.stream()), &version);
  const std::string text = fmt::format("cuBLAS {}.{}", version / 10'000, version / 100 % 100);
  context.write(std::span(text), name.data());
}

}  // namespace yoke::cli
