#pragma once

namespace yoke::bench {

// Each benchmark prints its figures, and throws if the GPU gives a wrong answer. With `toy`, it uses tiny inputs.
void bench_gpu_alignment(bool toy);
/// Measures how fast the host can feed a GPU with alignments. It checks no answer, so the kernels may do nothing.
void bench_gpu_host_limits();
void bench_gpu_heat(bool toy);
void bench_gpu_npb(bool toy);

}  // namespace yoke::bench
