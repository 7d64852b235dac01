#include "resources.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "yoke/phylo/engine.hpp"

namespace yoke::beagle {
namespace {

// The static objects here are leaked on purpose, because a Java program's threads may still be calling at exit.

constexpr long fixed_flags =
    flag::synchronous | flag::manual_scaling | flag::cpu_framework | flag::automatic_transposes;
constexpr long supported_flags = fixed_flags | flag::single_precision | flag::double_precision |
                                 flag::real_eigenvalues | flag::complex_eigenvalues | flag::raw_scalers |
                                 flag::log_scalers | flag::sse_vectors | flag::avx_vectors | flag::no_vectors |
                                 flag::threads | flag::no_threads | flag::standard_inverse | flag::transposed_inverse;

const std::string& chosen_devices() {
  static const auto* const specs = [] {
    auto* list = new std::string;
    for (const std::string& spec : default_devices()) list->append(list->empty() ? "" : " ").append(spec);
    return list;
  }();
  return *specs;
}

/// Returns a resource, or one that supports nothing if there is none with that number. Resource 0 is returned without
/// searching for GPUs, which can take a second.
Resource resource_at(int number) {
  if (number == 0)
    return {chosen_devices().c_str(), "yoke, on the devices of YOKE_DEVICES", supported_flags | flag::cpu, 0};
  return number > 0 && number < list_resources().size ? list_resources().entries[number] : Resource{};
}

/// Chooses between two flags that exclude each other. `required` takes priority over `preferred`, and the default is
/// `usual`.
long choose_flag(long usual, long other, long preferred, long required) {
  for (const long wanted : {required, preferred}) {
    if ((wanted & usual) != 0) return usual;
    if ((wanted & other) != 0) return other;
  }
  return usual;
}

int choose_resource(std::span<const int> allowed, long preferred, long required) {
  std::vector<int> candidates(allowed.begin(), allowed.end());
  const bool wants_gpu = choose_flag(flag::cpu, flag::gpu, preferred, required) == flag::gpu;
  if (allowed.empty()) {
    candidates = {0};
    if (wants_gpu && list_resources().size > 1) candidates.push_back(1);
  }
  std::erase_if(candidates,
                [&](int number) { return ((required | fixed_flags) & ~resource_at(number).supported_flags) != 0; });
  if (candidates.empty()) throw NoResource("no resource that was asked for exists and has the required flags");
  return *std::ranges::max_element(candidates, {}, [&](int number) { return (number > 0) == wants_gpu; });
}

}  // namespace

const List<Resource>& list_resources() {
  static const List<Resource> list = [] {
    auto& resources = *new std::vector{resource_at(0)};
    for (const std::string& spec : *new std::vector(local_devices())) {
      if (spec != "cpu") resources.push_back({spec.c_str(), "yoke, on one GPU", supported_flags | flag::gpu, 0});
    }
    return List<Resource>{resources.data(), static_cast<int>(resources.size())};
  }();
  return list;
}

InstanceDetails choose_details(std::span<const int> allowed, long preferred, long required) {
  required &= ~flag::sign_extension;
  const int number = choose_resource(allowed, preferred, required);
  long flags = fixed_flags | required | (number == 0 ? flag::cpu : flag::gpu);
  for (const auto& [usual, other] :
       {std::pair(flag::double_precision, flag::single_precision),
        std::pair(flag::real_eigenvalues, flag::complex_eigenvalues), std::pair(flag::raw_scalers, flag::log_scalers),
        std::pair(flag::standard_inverse, flag::transposed_inverse), std::pair(flag::threads, flag::no_threads)}) {
    flags |= choose_flag(usual, other, preferred, required);
  }
  if ((required & (flag::avx_vectors | flag::no_vectors)) == 0) flags |= flag::sse_vectors;
  return {number, resource_at(number).name, (flags & flag::single_precision) != 0 ? "yoke-Single" : "yoke-Double",
          "yoke " YOKE_VERSION, flags};
}

const Pool& devices_of(int resource) {
  static std::mutex mutex;
  static auto& pools = *new std::map<int, Pool>;
  const std::lock_guard lock(mutex);
  if (!pools.contains(resource)) {
    DeviceOptions options;
    phylo::register_kernels(options.kernels);
    pools.emplace(resource, resource == 0 ? open_pool(options) : open_pool({resource_at(resource).name}, options));
  }
  return pools.at(resource);
}

}  // namespace yoke::beagle
