#include "yoke/device.hpp"

#include <fmt/format.h>

#include "core/backend.hpp"
#include "core/builtin_kernels.hpp"
#include "core/directory.hpp"
#include "core/saturating.hpp"

namespace yoke {
namespace {

void check_buffer_name(std::string_view name) {
  if (!name.empty() && name.size() <= detail::max_name_bytes) return;
  throw InvalidArgument(
      fmt::format("a buffer's name has {} bytes; it must have 1 to {}", name.size(), detail::max_name_bytes));
}

}  // namespace

DeviceInfo Device::info() const { return backend()->info(); }

DeviceStatus Device::status() const { return backend()->status(); }

bool Device::lost() const { return backend()->loss() != nullptr; }

Stream Device::stream() const { return {backend(), backend()->open_stream()}; }

detail::Signature Device::signature_of(std::string_view kernel) const { return backend()->signature_of(kernel); }

detail::DeviceBytes Device::allocate_bytes(std::size_t size, std::size_t element_bytes,
                                           std::span<const std::byte> contents) const {
  const std::size_t bytes = detail::saturating_multiply(size, element_bytes);
  return {backend()->allocate(bytes, contents), 0, bytes};
}

bool Device::publish_bytes(std::string_view name, const detail::DeviceBytes& bytes,
                           const detail::Parameter& element) const {
  check_buffer_name(name);
  submit(detail::settle_kernel, Buffer<std::byte>(bytes)).wait();
  bytes.handle->read_only = true;
  return backend()->publish(name, bytes, element);
}

std::optional<detail::DeviceBytes> Device::find_bytes(std::string_view name, const detail::Parameter& element) const {
  check_buffer_name(name);
  return backend()->find(name, element);
}

}  // namespace yoke
