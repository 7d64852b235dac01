#pragma once

#include <span>

#include "kernels/cuda/descriptors.hpp"
#include "kernels/declarations.hpp"

namespace yoke::align::kernels::gpu {

/// The validated sequences of one task. The ranges are in the host's memory.
struct TaskSequences {
  unsigned rows(std::size_t query) const { return static_cast<unsigned>(queries[query].length); }
  unsigned columns(std::size_t target) const { return static_cast<unsigned>(targets[target].length); }
  const Code* query_at(std::size_t query) const { return query_codes + queries[query].offset; }
  const Code* target_at(std::size_t target) const { return target_codes + targets[target].offset; }

  Pair pair(std::size_t query, std::size_t target, std::size_t index) const {
    return {query_at(query), target_at(target), rows(query), columns(target), index};
  }

  std::span<const SequenceRange> queries;
  std::span<const SequenceRange> targets;
  /// The codes are in the GPU's memory. These pointers are null while the task is being planned.
  const Code* query_codes = nullptr;
  const Code* target_codes = nullptr;
};

}  // namespace yoke::align::kernels::gpu
