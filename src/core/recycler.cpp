#include "core/recycler.hpp"

#include <array>
#include <atomic>
#include <memory>
#include <new>
#include <utility>

namespace yoke::detail {
namespace {

/// Processors fetch lines in aligned pairs.
constexpr std::align_val_t block_alignment{2 * cache_line_bytes};

void* new_block() { return ::operator new(recycled_block_bytes, block_alignment); }
void delete_block(void* block) { ::operator delete(block, block_alignment); }

/// Blocks pass between threads a crate at a time.
struct Crate {
  Crate() = default;
  Crate(const Crate&) = delete;
  Crate& operator=(const Crate&) = delete;
  ~Crate() {
    while (count > 0) delete_block(blocks[--count]);
  }

  std::size_t count = 0;
  std::array<void*, 127> blocks;
};

/// Full crates, for about one full queue of tasks. It has no lock, as a `fork` could inherit that held.
std::array<std::atomic<Crate*>, 40> depot;

std::unique_ptr<Crate> fetch_crate() {
  for (std::atomic<Crate*>& shelf : depot) {
    if (Crate* crate = shelf.load(std::memory_order_relaxed) ? shelf.exchange(nullptr) : nullptr) {
      return std::unique_ptr<Crate>(crate);
    }
  }
  return nullptr;
}

void shelve(std::unique_ptr<Crate> crate) {
  for (std::atomic<Crate*>& shelf : depot) {
    if (!crate) return;
    if (!shelf.load(std::memory_order_relaxed)) crate.reset(shelf.exchange(crate.release()));
  }
}

#ifdef __SANITIZE_ADDRESS__
constexpr bool recycling_wanted = false;  // it would hide a use after free
#else
constexpr bool recycling_wanted = true;
#endif
/// Events may outlive their thread's stock.
thread_local bool recycling = recycling_wanted;

class Stock {
 public:
  ~Stock() {
    recycling = false;
    delete_block(next_);
  }

  void* take() {
    if (!next_) next_ = take_from_crate();
    void* const block = std::exchange(next_, take_from_crate());
    prefetch_to_write(next_, recycled_block_bytes);
    return block;
  }

  bool put(void* block) {
    if (crate_ && crate_->count == crate_->blocks.size()) shelve(std::move(crate_));
    if (!crate_) crate_.reset(new (std::nothrow) Crate);
    if (crate_) crate_->blocks[crate_->count++] = block;
    return crate_ != nullptr;
  }

 private:
  void* take_from_crate() {
    if (!crate_ || crate_->count == 0) {
      std::unique_ptr<Crate> full = fetch_crate();
      if (!full) return new_block();
      crate_ = std::move(full);
    }
    return crate_->blocks[--crate_->count];
  }

  std::unique_ptr<Crate> crate_;
  void* next_ = nullptr;
};

thread_local Stock stock;

}  // namespace

void* take_recycled_block() { return recycling ? stock.take() : new_block(); }

void recycle_block(void* block) noexcept {
  if (!recycling || !stock.put(block)) delete_block(block);
}

}  // namespace yoke::detail
