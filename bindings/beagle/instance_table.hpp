#pragma once

// The table from BEAGLE's instance numbers to instances, and the mapping from exceptions to status codes.

#include <memory>

#include "instance.hpp"

namespace yoke::beagle {

/// An instance, and the status of its last failure that a likelihood call has not reported yet.
struct InstanceEntry {
  Instance instance;
  /// MrBayes ignores the status of most calls. So after a call has failed, the next likelihood call fails too.
  int unreported_status = status::success;
};

// Any thread may call these functions, but only one thread at a time may use an instance.

/// Adds an instance to the table, and returns its number.
int add_entry(std::shared_ptr<InstanceEntry> entry);
/// Returns null if no instance has that number.
std::shared_ptr<InstanceEntry> find_entry(int number);
bool remove_entry(int number);
void remove_all_entries();

/// Returns the status code for the exception that is being handled. It also prints the exception's message to standard
/// error, because BEAGLE's interface cannot return one.
int current_status() noexcept;

}  // namespace yoke::beagle
