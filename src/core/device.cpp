#include "yoke/device.hpp"

#include "core/backend.hpp"
#include "core/saturating.hpp"

namespace yoke {

DeviceInfo Device::info() const { return backend()->info(); }

DeviceStatus Device::status() const { return backend()->status(); }

Stream Device::stream() const { return {backend(), backend()->open_stream()}; }

detail::DeviceBytes Device::allocate_bytes(std::size_t size, std::size_t element_bytes,
                                           std::span<const std::byte> contents) const {
  const std::size_t bytes = detail::saturating_multiply(size, element_bytes);
  return {backend()->allocate(bytes, contents), 0, bytes};
}

}  // namespace yoke
