#include "io/record_pool.hpp"

#include <array>
#include <mutex>
#include <span>
#include <string>
#include <utility>

namespace yoke::align {
namespace {

// Blocks are small, because one record that a caller keeps holds its whole block.
constexpr std::size_t max_block_records = 16;
constexpr std::size_t max_block_letters = 4096;

/// Without this, each reused record would in time have room for the longest one of the input.
void release_excess(Sequence& record) {
  constexpr std::size_t slack_bytes = 256;
  for (std::string* text : {&record.name, &record.letters, &record.quality, &record.description}) {
    if (text->capacity() > 2 * text->size() + slack_bytes) text->shrink_to_fit();
  }
}

}  // namespace

struct RecordPool::Block {
  std::array<Sequence, max_block_records> records;
  std::unique_ptr<Block> next_free;
};

/// A stack of the blocks whose records have all been dropped.
class RecordPool::FreeBlocks {
 public:
  FreeBlocks() = default;
  FreeBlocks(const FreeBlocks&) = delete;
  FreeBlocks& operator=(const FreeBlocks&) = delete;
  ~FreeBlocks() {
    while (top_) top_ = std::move(top_->next_free);  // a recursion could overflow the stack
  }

  /// Returns a new block if there is no free one.
  std::unique_ptr<Block> pop() {
    const std::scoped_lock guard(mutex_);
    if (!top_) return std::make_unique<Block>();
    return std::exchange(top_, std::unique_ptr(std::move(top_->next_free)));
  }

  void push(std::unique_ptr<Block> block) {
    const std::scoped_lock guard(mutex_);
    block->next_free = std::move(top_);
    top_ = std::move(block);
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<Block> top_;
};

RecordPool::RecordPool() : free_blocks_(std::make_shared<FreeBlocks>()) {}

std::shared_ptr<const Sequence> RecordPool::read(SequenceSource& source) {
  if (!block_) {
    block_.reset(free_blocks_->pop().release(), [pool = std::weak_ptr(free_blocks_)](Block* dropped) {
      std::unique_ptr<Block> block(dropped);
      if (const std::shared_ptr<FreeBlocks> free_blocks = pool.lock()) free_blocks->push(std::move(block));
    });
    records_in_block_ = letters_in_block_ = 0;
  }
  Sequence& record = block_->records[records_in_block_];
  if (!source.read_into(record)) return nullptr;
  release_excess(record);
  letters_in_block_ += record.letters.size();
  if (++records_in_block_ < max_block_records && letters_in_block_ < max_block_letters) return {block_, &record};

  // The unused records may still have the letters of an earlier use.
  for (Sequence& unused : std::span(block_->records).subspan(records_in_block_)) std::exchange(unused, {});
  return {std::exchange(block_, nullptr), &record};
}

}  // namespace yoke::align
