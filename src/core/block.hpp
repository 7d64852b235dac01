#pragma once

#include <chrono>
#include <cstddef>
#include <span>

namespace yoke::detail {

/// Owns a block of host memory that is aligned to 64 bytes. A large block is mapped from the OS and unmapped when it is
/// destroyed, so the size of the process follows the memory budget and not what malloc chooses to keep.
class Block {
 public:
  enum class Contents {
    any,
    zeros,
    /// A server's transfer will overwrite the whole block. Faulting in fresh pages would take as long as the transfer
    /// itself, so the pages of such blocks are cached for reuse, up to 256 MiB in all.
    in_transit,
  };

  /// Throws `std::bad_alloc`.
  Block(std::size_t bytes, Contents contents);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  std::byte* data() const { return data_; }
  std::span<std::byte> bytes() const { return {data_, bytes_}; }

  /// Unmaps the cached pages of `in_transit` blocks that have been unused for at least `age`.
  static void release_spares(std::chrono::seconds age);

 private:
  std::byte* data_ = nullptr;
  std::size_t bytes_;
  Contents contents_;
};

}  // namespace yoke::detail
