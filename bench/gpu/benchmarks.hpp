#pragma once

namespace yoke::bench {

// Each benchmark prints its figures, and throws if the GPU gives a wrong answer. With `toy`, it uses tiny inputs.
void bench_gpu_alignment(bool toy);
void bench_gpu_heat(bool toy);
void bench_gpu_solvation(bool toy);
void bench_gpu_npb(bool toy);
void bench_gpu_likelihoods(bool toy);

}  // namespace yoke::bench
