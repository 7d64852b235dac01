// Compares cuda:0 with all of this machine's cores, on simulated inputs. Usage: gpu_bench [--toy | --host]
// With --toy the inputs are tiny, which tests this program but gives no meaningful timings. With --host it measures
// only the host's share of alignment jobs, for which the emulated GPU must skip its kernels.

#include <algorithm>
#include <iostream>

#include "gpu/benchmarks.hpp"
#include "yoke/device.hpp"

int main(int argc, char** argv) try {
  const bool toy = argc == 2 && std::string_view(argv[1]) == "--toy";
  const bool host = argc == 2 && std::string_view(argv[1]) == "--host";
  if (argc > 1 && !toy && !host) throw yoke::InvalidArgument("the options are --toy and --host");
  if (std::ranges::count(yoke::local_devices(), "cuda:0") == 0) {
    std::cout << "SKIPPED: this machine has no GPU to measure\n";
    return 0;
  }
  if (host) {
    yoke::bench::bench_gpu_host_limits();
    return 0;
  }
  yoke::bench::bench_gpu_alignment(toy);
  yoke::bench::bench_gpu_heat(toy);
  yoke::bench::bench_gpu_npb(toy);
} catch (const std::exception& error) {
  std::cerr << "gpu_bench: " << error.what() << '\n';
  return 1;
}
