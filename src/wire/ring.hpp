#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "wire/ring_copy.hpp"
#include "yoke/error.hpp"

namespace yoke::wire {

/// A single-producer, single-consumer byte queue in shared memory. Its initial state is all zeros.
///
/// The peer is untrusted and can overwrite any of it at any time. So each side keeps a private copy of its own counter,
/// validates the peer's counter, and copies bytes out of the ring before they are parsed.
struct Ring {
  static constexpr std::size_t capacity = std::size_t{2} << 20;

  // The fields are 128 bytes apart to avoid false sharing, because CPUs fetch cache lines in aligned pairs.
  alignas(128) std::atomic<std::uint64_t> written;
  alignas(128) std::atomic<std::uint64_t> read;
  alignas(128) std::atomic<std::uint32_t> reader_sleeps;
  alignas(128) std::atomic<std::uint32_t> writer_sleeps;
  alignas(4096) std::array<std::byte, capacity> bytes;

  static std::size_t filled(std::uint64_t written_bytes, std::uint64_t read_bytes) {
    if (written_bytes - read_bytes > capacity) throw IoError("the peer has damaged the shared memory");
    return written_bytes - read_bytes;
  }

  /// Calls `copy(run, offset)` for the one or two contiguous runs that hold `count` bytes from `position`. `offset` is
  /// the number of those bytes that come before the run.
  template <class Copy>
  void for_runs(std::uint64_t position, std::size_t count, const Copy& copy) {
    const std::size_t first = std::min(count, capacity - position % capacity);
    copy(std::span(bytes).subspan(position % capacity, first), 0);
    if (first < count) copy(std::span(bytes).first(count - first), first);
  }
};

/// Clears the flag of a sleeping side. Returns true if it was set, in which case the caller must wake that side.
inline bool claim_wake_up(std::atomic<std::uint32_t>& sleeps) { return sleeps.load() != 0 && sleeps.exchange(0) != 0; }

/// The consumer's end of a `Ring`.
class RingReader {
 public:
  explicit RingReader(Ring& ring) : ring_(ring) {}

  std::size_t read(std::span<std::byte> buffer) {
    const std::uint64_t position = position_.load(std::memory_order_relaxed);
    __builtin_prefetch(&ring_.bytes[position % Ring::capacity]);  // overlaps this cache miss with the counter's
    const std::size_t count = std::min(buffer.size(), Ring::filled(ring_.written, position));
    if (count == 0) return 0;
    ring_.for_runs(position, count, [&](std::span<std::byte> run, std::size_t offset) {
      copy_out_of_ring(&buffer[offset], run.data(), run.size());
    });
    position_.store(position + count, std::memory_order_relaxed);
    ring_.read = position + count;
    return count;
  }

  /// Any thread may call this.
  std::uint64_t unread() const { return ring_.written - position_.load(std::memory_order_relaxed); }
  /// A sleeping writer is woken only once half the ring is free. For less, the wake-up would cost more than it gains.
  bool must_wake_writer() const { return unread() <= Ring::capacity / 2 && claim_wake_up(ring_.writer_sleeps); }
  void set_sleeping(bool sleeps) const { ring_.reader_sleeps = sleeps ? 1 : 0; }

 private:
  Ring& ring_;
  std::atomic<std::uint64_t> position_{0};
};

/// The producer's end of a `Ring`.
class RingWriter {
 public:
  explicit RingWriter(Ring& ring) : ring_(ring) {}

  std::size_t write(std::span<const std::byte> bytes) {
    const std::uint64_t position = position_.load(std::memory_order_relaxed);
    const auto free_bytes = [&] { return Ring::capacity - Ring::filled(position, known_read_); };
    if (free_bytes() < bytes.size()) known_read_ = ring_.read;
    const std::size_t count = std::min(bytes.size(), free_bytes());
    if (count == 0) return 0;
    ring_.for_runs(position, count, [&](std::span<std::byte> run, std::size_t offset) {
      copy_into_ring(run.data(), &bytes[offset], run.size());
    });
    position_.store(position + count, std::memory_order_relaxed);
    ring_.written = position + count;
    return count;
  }

  bool must_wake_reader() const { return claim_wake_up(ring_.reader_sleeps); }
  /// Asks the reader for a wake-up when space is free. Returns false if there is free space already.
  bool may_sleep() const {
    ring_.writer_sleeps = 1;
    return position_.load(std::memory_order_relaxed) - ring_.read == Ring::capacity;
  }

 private:
  Ring& ring_;
  std::atomic<std::uint64_t> position_{0};
  std::uint64_t known_read_ = 0;
};

}  // namespace yoke::wire
