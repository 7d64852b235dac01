#pragma once

// Finds how the iterations of a loop depend on each other, from the subscripts and their values in this run.

#include "runtime/loop_call.hpp"

namespace yoke::dvmh {

struct Dependences {
  std::vector<bool> is_ordered;   ///< For each index, whether its iterations must keep their order.
  std::vector<bool> is_declared;  ///< For each index, whether ACROSS accounts for that.
  std::vector<bool> carries;      ///< For each argument, whether one iteration may use what another writes there.
  /// Whether REMOTE_ACCESS names elements that the loop writes.
  bool has_stale_copy = false;
  /// If no order of the indices gives the serial result, this says why.
  std::string why_serial;
  bool is_serial_by_across = false;
};

Dependences dependences_of(const LoopCall& call);

}  // namespace yoke::dvmh
