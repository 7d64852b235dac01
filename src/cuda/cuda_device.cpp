#include "cuda/cuda_device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cuda/cuda_engine.hpp"
#include "cuda/device_code.hpp"
#include "local/local_device.hpp"

namespace yoke::cuda {
namespace {

constexpr unsigned default_streams = 16;
/// A GPU runs at most this many kernels at once.
constexpr unsigned max_streams = 128;
constexpr int min_capability = 75;

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

unsigned count_gpus() {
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

cudaDeviceProp properties_of(unsigned gpu) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, static_cast<int>(gpu)), "cudaGetDeviceProperties");
  return properties;
}

int capability_of(const cudaDeviceProp& properties) { return 10 * properties.major + properties.minor; }

std::string lack_of_code(const cudaDeviceProp& properties) {
  return fmt::format(
      "this yoke has GPU code for sm_{}, and none of it runs on the {}; build it with -DCMAKE_CUDA_ARCHITECTURES={}",
      fmt::join(built_capabilities(), ", sm_"), properties.name, capability_of(properties));
}

/// Returns what keeps yoke from using a GPU, as far as that shows without a context. It is empty if nothing does.
std::string obstacle_in(const cudaDeviceProp& properties) {
  if (capability_of(properties) < min_capability) {
    return fmt::format("the {} has compute capability {}.{}, and yoke needs 7.5 or later", properties.name,
                       properties.major, properties.minor);
  }
  if (properties.memoryPoolsSupported == 0) {
    return fmt::format(
        "the {} has no stream-ordered memory pools, which yoke needs; a fractional virtual GPU often lacks them, so "
        "use a whole one",
        properties.name);
  }
  return capability_of(properties) < built_capabilities().front() ? lack_of_code(properties) : "";
}

/// Checks that the driver can load this build's code. It opens a context, so it runs on a thread of its own.
void check_device_code(unsigned number, const cudaDeviceProp& properties) {
  check(cudaSetDevice(static_cast<int>(number)), "cudaSetDevice");
  const cudaError_t status = try_device_code();
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction)
    throw IoError(lack_of_code(properties));
  if (status == cudaErrorUnsupportedPtxVersion) {
    throw IoError(
        fmt::format("the driver must compile this yoke's PTX for the {}, but is older than CUDA {}; update the driver, "
                    "or build yoke "
                    "with -DCMAKE_CUDA_ARCHITECTURES={}",
                    properties.name, version_text(CUDART_VERSION), capability_of(properties)));
  }
  check(status, "cudaFuncGetAttributes");
}

Gpu find_gpu(unsigned number) {
  if (const unsigned count = count_gpus(); number >= count) {
    throw IoError(fmt::format("this process sees {} GPU{}, numbered from 0; see nvidia-smi and CUDA_VISIBLE_DEVICES",
                              count, count == 1 ? "" : "s"));
  }
  const cudaDeviceProp properties = properties_of(number);
  if (const std::string obstacle = obstacle_in(properties); !obstacle.empty()) throw IoError(obstacle);
  ContextThread().call([&] { check_device_code(number, properties); });
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");
  return {static_cast<int>(number),
          fmt::format("{} (sm_{}, CUDA {})", properties.name, capability_of(properties), version_text(driver)),
          static_cast<unsigned>(properties.multiProcessorCount)};
}

}  // namespace

std::vector<unsigned> usable_gpus() {
  std::vector<unsigned> gpus;
  try {
    for (unsigned gpu = 0, count = count_gpus(); gpu < count; ++gpu) {
      if (obstacle_in(properties_of(gpu)).empty()) gpus.push_back(gpu);
    }
  } catch (const Error&) {
    // Report no GPUs. A user who tries to open one gets the reason.
  }
  return gpus;
}

std::shared_ptr<detail::Backend> open_cuda(std::string name, unsigned gpu, DeviceOptions options) {
  local::check_options(options);
  options.threads = options.threads == 0 ? default_streams : std::min(options.threads, max_streams);
  std::unique_ptr<CudaEngine> engine;
  try {
    engine = std::make_unique<CudaEngine>(name, find_gpu(gpu), options.threads, options.memory_bytes);
  } catch (const Error& error) {
    throw IoError(fmt::format("{}: {}", name, error.what()));
  }
  options.memory_bytes = engine->budget_bytes();
  const local::CoreLayout layout{scheduler::Topology::flat(options.threads)};
  return local::open_local(std::move(name), std::move(engine), layout, std::move(options));
}

}  // namespace yoke::cuda
