#include "cuda/device_code.cuh"

namespace yoke::testing::launches {
namespace {

/// Uses few threads, because the emulation needs a fiber for each.
cuda::Shape shape_for(std::size_t count) { return {.blocks = count > 1024 ? 8U : 1U, .threads = 32}; }

}  // namespace

void increment(const cuda::Context& context, std::span<int> values) {
  cuda::launch(context, shape_for(values.size()), device_code::increment, values.data(), values.size());
}

void fill(const cuda::Context& context, int value, std::span<int> target) {
  cuda::launch(context, shape_for(target.size()), device_code::fill, value, target.data(), target.size());
}

void add(const cuda::Context& context, std::span<const int> x, std::span<int> y) {
  cuda::launch(context, shape_for(x.size()), device_code::add, x.data(), y.data(), x.size());
}

void stir(const cuda::Context& context, int salt, std::span<const int> source, std::span<int> target) {
  cuda::launch(context, {.threads = 8}, device_code::stir, salt, source.data(), source.size(), target.data(),
               target.size());
}

void echo(const cuda::Context& context, std::int8_t small, double real, std::array<double, 8> wide, double* result) {
  cuda::launch(context, {}, device_code::echo, small, real, wide, result);
}

void gather(const cuda::Context& context, const std::uint32_t* indices, const int* source, std::span<int> result) {
  cuda::launch(context, shape_for(result.size()), device_code::gather, indices, source, result.data(), result.size());
}

void keep_positive(const cuda::Context& context, std::span<const int> source, int* result) {
  cuda::launch(context, {}, device_code::keep_positive, source.data(), source.size(), result);
}

void await_stop(const cuda::Context& context, unsigned* started) {
  cuda::launch(context, {}, device_code::await_stop, started, context.stop_flag());
}

void shuffle(const cuda::Context& context, Shuffle kind, int operand, int width, int* result) {
  cuda::launch(context, {.threads = 64}, device_code::shuffle, kind, operand, width, result);
}

}  // namespace yoke::testing::launches
