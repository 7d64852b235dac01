// Replaces cublas.cpp in a build without cuBLAS. The offload kernels then fail on a GPU.

#include "bench/offload_kernels.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

constexpr const char* no_cublas = "this yoke was built without cuBLAS";

}  // namespace

void run_with_cublas(cuda::Context& /*context*/, Operation /*operation*/, std::size_t /*side*/,
                     const std::array<ArrayParts, 2>& /*parts*/) {
  throw InvalidArgument(no_cublas);
}

void write_cublas_name(cuda::Context& /*context*/, std::span<char> /*name*/) { throw InvalidArgument(no_cublas); }

}  // namespace yoke::cli
