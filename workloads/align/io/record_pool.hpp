#pragma once

#include <cstddef>
#include <memory>

#include "yoke/align/sequence.hpp"

namespace yoke::align {

/// Reads a stream of records, and reuses the memory of those that the caller has dropped. For short reads, allocating
/// and freeing would otherwise cost more than parsing does.
///
/// A few neighbouring records share a block, which is reused once all of them are dropped. Records may outlive the
/// pool, and any thread may drop them.
class RecordPool {
 public:
  RecordPool();

  /// Returns the next record of `source`, or null at its end.
  std::shared_ptr<const Sequence> read(SequenceSource& source);

 private:
  struct Block;
  class FreeBlocks;

  std::shared_ptr<FreeBlocks> free_blocks_;
  std::shared_ptr<Block> block_;  // null if the next record needs a new one
  std::size_t records_in_block_ = 0;
  std::size_t letters_in_block_ = 0;
};

}  // namespace yoke::align
