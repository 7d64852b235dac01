// A kernel of your own: y += scale * x, with y resident on the device.
#include <iostream>
#include <yoke/yoke.hpp>

constexpr yoke::Kernel<float, yoke::In<float>, yoke::InOut<float>> saxpy{"demo.saxpy"};

yoke::Plan plan_saxpy(float /*scale*/, yoke::Extent x, yoke::Extent y) {
  if (x.size != y.size) throw yoke::InvalidArgument("x and y must be equally long");
  return {.work = 2.0 * static_cast<double>(x.size), .max_threads = yoke::any_threads};
}

void saxpy_on_cpu(yoke::Team& team, float scale, std::span<const float> x, std::span<float> y) {
  team.parallel_for(x.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) y[i] += scale * x[i];
  });
}

int main() try {
  yoke::Registry kernels;
  kernels.add(saxpy, {.plan = plan_saxpy, .cpu = saxpy_on_cpu});
  const yoke::Device device = yoke::open("cpu", {.kernels = kernels});

  const yoke::Buffer<float> y = device.upload(std::vector(1'000'000, 1.0F));
  const yoke::Stream stream = device.stream();
  stream.submit(saxpy, 2.0F, std::vector(1'000'000, 3.0F), y);  // returns at once; x travels with the task
  std::cout << "y[0] = " << stream.download(y).get()[0] << '\n';
} catch (const yoke::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
