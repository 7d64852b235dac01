#include "core/block.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <list>
#include <memory>
#include <mutex>
#include <new>

#include "core/waiting.hpp"
#include "yoke/event.hpp"

namespace yoke::detail {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t large_bytes = std::size_t{1} << 30;  // the sanitizer guards only the heap
#else
constexpr std::size_t large_bytes = std::size_t{2} << 20;
#endif
constexpr std::align_val_t alignment{cache_line_bytes};

class Spares {
 public:
  /// Null if there is none of this size.
  std::byte* take(std::size_t bytes) {
    const std::scoped_lock guard(mutex_);
    const auto spare = std::ranges::find(spares_, bytes, &Spare::bytes);
    if (spare == spares_.end()) return nullptr;
    std::byte* pages = spare->pages;
    spares_.erase(spare);
    return pages;
  }

  void keep(std::byte* pages, std::size_t bytes) {
    const std::scoped_lock guard(mutex_);
    spares_.push_front({pages, bytes, Clock::now()});
    trim(Clock::time_point::min());
  }

  void release(Clock::time_point unused_since) {
    const std::scoped_lock guard(mutex_);
    trim(unused_since);
  }

 private:
  struct Spare {
    std::byte* pages;
    std::size_t bytes;
    Clock::time_point since;
  };

  void trim(Clock::time_point unused_since) {
    std::size_t room = std::size_t{256} << 20;
    spares_.remove_if([&](const Spare& spare) {
      const bool stays = spare.bytes <= room && spare.since > unused_since;
      if (stays) room -= spare.bytes;
      if (!stays) munmap(spare.pages, spare.bytes);
      return !stays;
    });
  }

  std::mutex mutex_;
  std::list<Spare> spares_;  // the latest first
};

Spares& spares() {
  static Spares& all = *new Spares;  // a server that is a global may still be working while the program exits
  return all;
}

/// How much to take from the system; 0 leaves the block to the heap. That gives back the pages of a middling block as
/// soon as it goes, so those in transit are spares too, in few enough sizes to find one again.
std::size_t mapped_bytes(std::size_t bytes, Block::Contents contents) {
  if (bytes >= large_bytes) return bytes;
  if (contents != Block::Contents::in_transit || bytes < large_bytes / 8) return 0;
  const std::size_t step = std::bit_floor(bytes) / 4;
  return (bytes + step - 1) / step * step;
}

}  // namespace

void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t page_bytes = std::size_t{2} << 20;
  if (std::align(page_bytes, page_bytes, memory, bytes))
    madvise(memory, bytes / page_bytes * page_bytes, MADV_HUGEPAGE);
}

Block::Block(std::size_t bytes, Contents contents) : bytes_(bytes), contents_(contents) {
  if (const std::size_t mapped = mapped_bytes(bytes, contents)) {
    if (contents == Contents::in_transit) data_ = spares().take(mapped);
    if (data_) return;
    void* pages = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    madvise(pages, mapped, MADV_HUGEPAGE);  // only a hint: one fault in place of 512
    data_ = static_cast<std::byte*>(pages);
  } else if (bytes > 0) {
    data_ = static_cast<std::byte*>(::operator new(bytes, alignment));
    if (contents == Contents::zeros) std::memset(data_, 0, bytes);
  }
}

Block::~Block() {
  const std::size_t mapped = mapped_bytes(bytes_, contents_);
  if (mapped == 0) {
    if (data_) ::operator delete(data_, alignment);
  } else if (contents_ == Contents::in_transit) {
    spares().keep(data_, mapped);
  } else {
    munmap(data_, mapped);
  }
}

void Block::release_spares(std::chrono::seconds age) { spares().release(Clock::now() - age); }

}  // namespace yoke::detail
