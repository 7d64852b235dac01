// Allocates host memory from the heap or straight from the OS, and caches the pages that servers use for transfers.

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
constexpr std::size_t large_bytes = std::size_t{1} << 30;  // AddressSanitizer checks only heap memory
#else
constexpr std::size_t large_bytes = std::size_t{2} << 20;
#endif
constexpr std::align_val_t alignment{cache_line_bytes};

/// Keeps the mappings of destroyed `in_transit` blocks for reuse.
class PageCache {
 public:
  /// Removes and returns a mapping of exactly this size, or null if there is none.
  std::byte* take(std::size_t bytes) {
    const std::scoped_lock guard(mutex_);
    const auto mapping = std::ranges::find(mappings_, bytes, &Mapping::bytes);
    if (mapping == mappings_.end()) return nullptr;
    std::byte* pages = mapping->pages;
    mappings_.erase(mapping);
    return pages;
  }

  void keep(std::byte* pages, std::size_t bytes) {
    const std::scoped_lock guard(mutex_);
    mappings_.push_front({pages, bytes, Clock::now()});
    trim(Clock::time_point::min());
  }

  void release(Clock::time_point unused_since) {
    const std::scoped_lock guard(mutex_);
    trim(unused_since);
  }

 private:
  struct Mapping {
    std::byte* pages;
    std::size_t bytes;
    Clock::time_point since;
  };

  /// Unmaps what has been unused since `unused_since`, and the older mappings that exceed the cache's capacity.
  void trim(Clock::time_point unused_since) {
    std::size_t capacity = std::size_t{256} << 20;
    mappings_.remove_if([&](const Mapping& mapping) {
      const bool stays = mapping.bytes <= capacity && mapping.since > unused_since;
      if (stays) capacity -= mapping.bytes;
      if (!stays) munmap(mapping.pages, mapping.bytes);
      return !stays;
    });
  }

  std::mutex mutex_;
  std::list<Mapping> mappings_;  // newest first
};

PageCache& page_cache() {
  static PageCache& all = *new PageCache;  // never destroyed: a global server may still be working at exit
  return all;
}

/// Returns how many bytes to map from the OS, or 0 if the block should come from the heap. The heap returns the pages
/// of a medium-sized block to the OS as soon as it is freed, so medium `in_transit` blocks are mapped and cached too.
/// Their sizes are rounded up to four steps per power of two, which makes a cache hit likely.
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
    if (contents == Contents::in_transit) data_ = page_cache().take(mapped);
    if (data_) return;
    void* pages = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    madvise(pages, mapped, MADV_HUGEPAGE);  // only a hint; a huge page takes one fault instead of 512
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
    page_cache().keep(data_, mapped);
  } else {
    munmap(data_, mapped);
  }
}

void Block::release_spares(std::chrono::seconds age) { page_cache().release(Clock::now() - age); }

}  // namespace yoke::detail
