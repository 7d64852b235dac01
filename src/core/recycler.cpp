// A magazine allocator. Each thread caches free blocks in a magazine, and threads exchange full magazines through a
// global depot.

#include "core/recycler.hpp"

#include <array>
#include <atomic>
#include <memory>
#include <new>
#include <utility>

namespace yoke::detail {
namespace {

/// Processors fetch cache lines in aligned pairs, so blocks must not share a pair.
constexpr std::align_val_t block_alignment{2 * cache_line_bytes};

void* new_block() { return ::operator new(recycled_block_bytes, block_alignment); }
void delete_block(void* block) { ::operator delete(block, block_alignment); }

/// A stack of free blocks. Blocks move between threads a whole magazine at a time.
struct Magazine {
  Magazine() = default;
  Magazine(const Magazine&) = delete;
  Magazine& operator=(const Magazine&) = delete;
  ~Magazine() {
    while (count > 0) delete_block(blocks[--count]);
  }

  std::size_t count = 0;
  std::array<void*, 127> blocks;
};

/// Holds full magazines, enough for about one full queue of tasks. It is lock-free, because the child of a `fork` could
/// inherit a lock that is held.
std::array<std::atomic<Magazine*>, 40> depot;

std::unique_ptr<Magazine> take_from_depot() {
  for (std::atomic<Magazine*>& slot : depot) {
    if (Magazine* magazine = slot.load(std::memory_order_relaxed) ? slot.exchange(nullptr) : nullptr) {
      return std::unique_ptr<Magazine>(magazine);
    }
  }
  return nullptr;
}

/// Stores a full magazine, or frees its blocks if the depot is full.
void put_in_depot(std::unique_ptr<Magazine> magazine) {
  for (std::atomic<Magazine*>& slot : depot) {
    if (!magazine) return;
    if (!slot.load(std::memory_order_relaxed)) magazine.reset(slot.exchange(magazine.release()));
  }
}

#ifdef __SANITIZE_ADDRESS__
constexpr bool recycling_wanted = false;  // recycling would hide a use after free
#else
constexpr bool recycling_wanted = true;
#endif
/// Cleared when this thread's cache is destroyed, because events may be freed later than that.
thread_local bool recycling = recycling_wanted;

/// One thread's free blocks. It sets the next block aside and prefetches it.
class ThreadCache {
 public:
  ~ThreadCache() {
    recycling = false;
    delete_block(next_);
  }

  void* take() {
    if (!next_) next_ = take_from_magazine();
    void* const block = std::exchange(next_, take_from_magazine());
    prefetch_to_write(next_, recycled_block_bytes);
    return block;
  }

  /// Returns false if there is no memory for a magazine to put the block in.
  bool put(void* block) {
    if (magazine_ && magazine_->count == magazine_->blocks.size()) put_in_depot(std::move(magazine_));
    if (!magazine_) magazine_.reset(new (std::nothrow) Magazine);
    if (magazine_) magazine_->blocks[magazine_->count++] = block;
    return magazine_ != nullptr;
  }

 private:
  void* take_from_magazine() {
    if (!magazine_ || magazine_->count == 0) {
      std::unique_ptr<Magazine> full = take_from_depot();
      if (!full) return new_block();
      magazine_ = std::move(full);
    }
    return magazine_->blocks[--magazine_->count];
  }

  std::unique_ptr<Magazine> magazine_;
  void* next_ = nullptr;
};

thread_local ThreadCache thread_cache;

}  // namespace

void* take_recycled_block() { return recycling ? thread_cache.take() : new_block(); }

void recycle_block(void* block) noexcept {
  if (!recycling || !thread_cache.put(block)) delete_block(block);
}

}  // namespace yoke::detail
