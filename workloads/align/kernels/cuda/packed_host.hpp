#pragma once

// The host side of the packed 16-bit kernel: which pairs it takes, how much memory it needs, and how it is launched.

#include "kernels/cuda/packed_work.hpp"
#include "kernels/cuda/task_context.hpp"

namespace yoke::align::kernels::gpu {

/// Whether the kernel takes such a pair in a task of `task_pairs` pairs. If so, it also takes any smaller pair.
bool suits_packed(const Rules& rules, unsigned rows, unsigned columns, std::size_t task_pairs);

/// Returns the longest query that the kernel takes in a task of `task_pairs` pairs.
unsigned max_packed_rows(std::size_t task_pairs);

/// Returns the scratch memory for the rows kept between passes, for `pairs` pairs of up to this size.
ScratchNeed scratch_for_passes(unsigned rows, unsigned columns, std::size_t pairs);

/// What a search must return. Exact scores count as upper bounds too.
enum class SearchResult : bool { scores, upper_bounds };

// These enqueue the launches that fill `scores`. They reorder `pairs` and `queries`.
void score_packed_pairs(const TaskContext& task, std::span<Pair> pairs, std::int32_t* scores);
void score_packed_search(const TaskContext& task, std::span<SearchSequence> queries,
                         std::span<const SearchSequence> targets, SearchResult wanted, std::int32_t* scores);

}  // namespace yoke::align::kernels::gpu
