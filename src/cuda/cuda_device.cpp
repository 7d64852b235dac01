#include "cuda/cuda_device.hpp"

#include <fmt/format.h>

#include "cuda/cuda_engine.hpp"
#include "local/local_device.hpp"

namespace yoke::cuda {
namespace {

constexpr unsigned default_streams = 16;
/// A card runs no more kernels at once.
constexpr unsigned max_streams = 128;
constexpr int oldest_generation = 8;

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

unsigned count_cards() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");
  if (driver == 0) throw IoError("this machine has no NVIDIA driver; choose another device, such as cpu");
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw IoError(fmt::format("the NVIDIA driver is for CUDA {}, and this yoke was built with {}; update the driver",
                              version_text(driver), version_text(CUDART_VERSION)));
  }
  if (status == cudaErrorInitializationError) {
    throw IoError("CUDA cannot start, as happens in the child of a fork whose parent has used it");
  }
  if (status != cudaErrorNoDevice) check(status, "cudaGetDeviceCount");
  return status == cudaSuccess ? static_cast<unsigned>(count) : 0;
}

cudaDeviceProp properties_of(unsigned card) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, static_cast<int>(card)), "cudaGetDeviceProperties");
  return properties;
}

Card find_card(unsigned number) {
  if (const unsigned count = count_cards(); number >= count) {
    throw IoError(fmt::format("this process sees {} GPU{}, numbered from 0; see nvidia-smi and CUDA_VISIBLE_DEVICES",
                              count, count == 1 ? "" : "s"));
  }
  const cudaDeviceProp properties = properties_of(number);
  if (properties.major < oldest_generation) {
    throw IoError(fmt::format("the {} has compute capability {}.{}, and yoke needs {}.0 or later", properties.name,
                              properties.major, properties.minor, oldest_generation));
  }
  return {static_cast<int>(number), properties.name, static_cast<unsigned>(properties.multiProcessorCount)};
}

}  // namespace

std::vector<unsigned> usable_cards() {
  std::vector<unsigned> cards;
  try {
    for (unsigned card = 0, count = count_cards(); card < count; ++card) {
      if (properties_of(card).major >= oldest_generation) cards.push_back(card);
    }
  } catch (const Error&) {
    // Opening one tells why there is none.
  }
  return cards;
}

std::shared_ptr<detail::Backend> open_cuda(std::string name, unsigned card, DeviceOptions options) {
  local::check_options(options);
  options.threads = options.threads == 0 ? default_streams : std::min(options.threads, max_streams);
  std::unique_ptr<CudaEngine> engine;
  try {
    engine = std::make_unique<CudaEngine>(name, find_card(card), options.threads, options.memory_bytes);
  } catch (const Error& error) {
    throw IoError(fmt::format("{}: {}", name, error.what()));
  }
  options.memory_bytes = engine->budget_bytes();
  const local::Layout layout{scheduler::Topology::flat(options.threads)};
  return local::open_local(std::move(name), std::move(engine), layout, std::move(options));
}

}  // namespace yoke::cuda
