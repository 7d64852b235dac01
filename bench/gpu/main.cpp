// Compares cuda:0 with all of this machine's cores, on simulated inputs. Usage: gpu_bench [--toy]
// With --toy the inputs are tiny, which tests this program but gives no meaningful timings.

#include <algorithm>
#include <iostream>

#include "gpu/benchmarks.hpp"
#include "yoke/device.hpp"

int main(int argc, char** argv) try {
  const bool toy = argc == 2 && std::string_view(argv[1]) == "--toy";
  if (argc > 1 && !toy) throw yoke::InvalidArgument("the only option is --toy");
  if (std::ranges::count(yoke::local_devices(), "cuda:0") == 0) {
    std::cout << "SKIPPED: this machine has no GPU to measure\n";
    return 0;
  }
  yoke::bench::bench_gpu_alignment(toy);
  yoke::bench::bench_gpu_likelihoods(toy);
  yoke::bench::bench_gpu_heat(toy);
  yoke::bench::bench_gpu_solvation(toy);
  yoke::bench::bench_gpu_npb(toy);
} catch (const std::exception& error) {
  std::cerr << "gpu_bench: " << error.what() << '\n';
  return 1;
}
