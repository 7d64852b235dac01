#pragma once

namespace yoke::bench {

// Each prints its rows, and throws if the GPU gives a wrong answer.
void bench_gpu_alignment(bool toy);
void bench_gpu_heat(bool toy);
void bench_gpu_solvation(bool toy);
void bench_gpu_npb(bool toy);
void bench_gpu_likelihoods(bool toy);

}  // namespace yoke::bench
