#include "core/directory.hpp"

#include <fmt/format.h>

#include "core/signature_text.hpp"
#include "yoke/error.hpp"

namespace yoke::detail {

bool Directory::add(std::string_view name, const DeviceBytes& bytes, const Parameter& element) {
  const std::scoped_lock guard(mutex_);
  std::erase_if(entries_, [](const auto& entry) { return entry.second.handle.expired(); });
  if (entries_.size() >= max_names) {
    throw OutOfMemory(fmt::format("the device has {} published buffers, and can take no more", max_names));
  }
  return entries_.emplace(name, Entry{bytes.handle, bytes.offset, bytes.size, element}).second;
}

std::optional<DeviceBytes> Directory::find(std::string_view name, const Parameter& element) {
  const std::scoped_lock guard(mutex_);
  const auto found = entries_.find(name);
  if (found == entries_.end() || found->second.handle.expired()) return std::nullopt;
  const Entry& entry = found->second;
  if (!entry.element.matches(element)) {
    const bool differs_inside = describe(entry.element) == describe(element);
    throw InvalidArgument(fmt::format(R"("{}" is a buffer of {}, not of {}{})", name, describe(entry.element),
                                      describe(element), differs_inside ? " with these members" : ""));
  }
  DeviceBytes bytes{entry.handle.lock(), entry.offset, entry.size};
  return bytes.handle ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace yoke::detail
