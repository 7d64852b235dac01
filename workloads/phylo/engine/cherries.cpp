#include "engine/cherries.hpp"

#include <numeric>

namespace yoke::phylo {

using kernels::none;

LazyCherries::LazyCherries(const kernels::ProgramShape& shape)
    : shape_(shape), slots_(shape.matrices), use_counts_(shape.matrices, 1), unstored_(shape.tips + shape.partials) {
  std::iota(slots_.begin(), slots_.end(), 0);
  constexpr std::size_t min_tiles = 32;  // with fewer tiles, the partials stay in the cache anyway
  if (shape.states != 4 || shape.tiles < min_tiles) return;
  shape_.temporary_partials = 2;
  shape_.matrices += 2 * shape.partials;
  use_counts_.resize(shape_.matrices);
  for (std::uint32_t slot = shape_.matrices; slot > shape.matrices; --slot) free_slots_.push_back(slot - 1);
}

std::uint32_t LazyCherries::assign_slot(std::uint32_t matrix) {
  std::uint32_t& slot = slots_[matrix];
  release(slot);
  slot = free_slots_.back();  // the slot just released, unless a cherry still needs that one
  free_slots_.pop_back();
  use_counts_[slot] = 1;
  return slot;
}

void LazyCherries::translate(kernels::Step step, Steps& steps) {
  const bool joins_tips = step.first.node < shape_.tips && step.second.node < shape_.tips;
  std::uint32_t temporary = shape_.tips + shape_.partials;
  for (kernels::Branch* branch : {&step.first, &step.second}) {
    if (branch->matrix != none) branch->matrix = slots_[branch->matrix];
    if (branch->node == none || !unstored_[branch->node]) continue;
    steps.push_back(*unstored_[branch->node]);
    branch->node = steps.back().destination = temporary++;
  }
  if (step.action == kernels::Action::combine) forget(step.destination);
  if (!joins_tips || shape_.temporary_partials == 0 || step.scale_write != none || step.scale_read != none) {
    return steps.push_back(step);
  }
  ++use_counts_[step.first.matrix];
  ++use_counts_[step.second.matrix];
  unstored_[step.destination] = step;
  ++unstored_count_;
}

void LazyCherries::store(std::uint32_t node, Steps& steps) {
  if (unstored_[node]) steps.push_back(*unstored_[node]);
  forget(node);
}

void LazyCherries::store_all(Steps& steps) {
  for (std::uint32_t node = shape_.tips; unstored_count_ > 0; ++node) store(node, steps);
}

void LazyCherries::forget(std::uint32_t node) {
  if (!unstored_[node]) return;
  release(unstored_[node]->first.matrix);
  release(unstored_[node]->second.matrix);
  unstored_[node].reset();
  --unstored_count_;
}

void LazyCherries::release(std::uint32_t slot) {
  if (--use_counts_[slot] == 0) free_slots_.push_back(slot);
}

}  // namespace yoke::phylo
