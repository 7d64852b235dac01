#include "bench/offload_kernels.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

constexpr const char* no_cublas = "this yoke was built without cuBLAS";

}  // namespace

void run_by_cublas(cuda::Context& /*context*/, Operation /*operation*/, std::size_t /*side*/,
                   const std::array<Pieces, 2>& /*pieces*/) {
  throw InvalidArgument(no_cublas);
}

void write_cublas_name(cuda::Context& /*context*/, std::span<char> /*name*/) { throw InvalidArgument(no_cublas); }

}  // namespace yoke::cli
