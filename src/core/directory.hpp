#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "yoke/detail/erased.hpp"

namespace yoke::detail {

inline constexpr std::size_t max_name_bytes = 255;

/// Maps names to a device's published buffers. It holds weak references, so it keeps no buffer alive.
class Directory {
 public:
  static constexpr std::size_t max_names = 4096;

  /// Publishes a buffer. Returns false if the name is taken.
  bool add(std::string_view name, const DeviceBytes& bytes, const Parameter& element);
  /// Returns the live buffer of this name, if any. Throws `InvalidArgument` if its elements have another type.
  std::optional<DeviceBytes> find(std::string_view name, const Parameter& element);

 private:
  struct Entry {
    std::weak_ptr<BufferHandle> handle;
    std::size_t offset = 0;
    std::size_t size = 0;
    Parameter element;
  };

  std::mutex mutex_;
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace yoke::detail
