#pragma once

#include "runtime/loop_call.hpp"

namespace yoke::dvmh {

/// Lays out the reductions of one run of a loop in a record, and stores the results in the program's variables.
class RecordLayout {
 public:
  /// Returns whether all reduction variables have types that a record can hold.
  static bool can_reduce(const LoopCall& call);
  /// Returns whether some result depends on which thread gets which iterations, by rounding.
  static bool is_rounded(const LoopCall& call);

  /// With `in_place`, the body updates the program's own variables, and a record has only the sums of terms.
  RecordLayout(const LoopCall& call, bool in_place);

  std::span<const ReductionSlot> slots() const { return slots_; }
  /// Returns the argument of each slot.
  std::span<const std::size_t> arguments() const { return arguments_; }
  /// Returns a record that no iteration has added to. It is empty if the loop has no reductions.
  std::span<const std::byte> initial() const { return initial_; }

  void merge(std::byte* record, const std::byte* other) const {
    merge_records(slots_.data(), slots_.size(), initial_.size(), record, other);
  }
  /// Combines a record with the values that the variables had before the loop.
  void apply(std::byte* record) const;

 private:
  /// Makes room in the record, and returns its offset.
  std::size_t reserve(std::size_t bytes);
  void add(std::size_t argument);

  const LoopCall& call_;
  std::vector<ReductionSlot> slots_;
  std::vector<std::size_t> arguments_;
  std::vector<std::byte> initial_;
};

}  // namespace yoke::dvmh
