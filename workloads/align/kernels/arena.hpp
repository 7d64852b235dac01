#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>

namespace yoke::align::kernels {

/// A bump allocator for a task's scratch memory, which allocates whole cache lines. Pass it by value, and whatever the
/// callee allocates is free again when it returns.
class Arena {
 public:
  explicit Arena(std::span<std::byte> memory) : rest_(memory) {}

  /// Returns how much of the arena an allocation of `bytes` uses.
  static constexpr std::size_t footprint(std::size_t bytes) { return (bytes + 63) / 64 * 64; }

  std::size_t bytes_left() const { return rest_.size(); }

  template <class T = std::byte>
  T* take(std::size_t count) {
    const std::size_t bytes = footprint(count * sizeof(T));
    if (bytes > rest_.size()) throw std::logic_error("the plan reserved too little scratch memory");
    std::byte* taken = rest_.data();
    rest_ = rest_.subspan(bytes);
    return reinterpret_cast<T*>(taken);
  }

 private:
  std::span<std::byte> rest_;
};

constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) { return (value + divisor - 1) / divisor; }
constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace yoke::align::kernels
