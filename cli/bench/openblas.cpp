// The CPU implementation of the SGEMM kernel. It loads OpenBLAS at run time.

#include "bench/loaded_library.hpp"
#include "bench/offload_kernels.hpp"

namespace yoke::cli {
namespace {

const LoadedLibrary& openblas() {
  static const LoadedLibrary library = [] {
    const LoadedLibrary loaded("libopenblas.so.0", "the device's machine needs OpenBLAS");
    loaded.find<void(int)>("openblas_set_num_threads")(1);  // yoke's team supplies the threads
    return loaded;
  }();
  return library;
}

}  // namespace

void multiply_by_openblas(const Product& product) {
  using Sgemm = void(int, int, int, int, int, int, float, const float*, int, const float*, int, float, float*, int);
  constexpr int column_major = 102;
  constexpr int untransposed = 111;
  static auto* const sgemm = openblas().find<Sgemm>("cblas_sgemm");
  const auto& [side, columns, depth, a, b, beta, c] = product;
  sgemm(column_major, untransposed, untransposed, side, columns, depth, 1, a, side, b, side, beta, c, side);
}

std::string openblas_name() {
  // The configuration reads "OpenBLAS 0.3.21 DYNAMIC_ARCH ...", of which the first two words are kept.
  const std::string_view configuration = openblas().find<char*()>("openblas_get_config")();
  return fmt::format("{} {}", configuration.substr(0, configuration.find(' ', configuration.find(' ') + 1)),
                     openblas().find<char*()>("openblas_get_corename")());
}

}  // namespace yoke::cli
