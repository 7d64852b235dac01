#pragma once

#include <cstddef>
#include <cstdint>

namespace yoke::testing {

/// Identifies a gate in a kernel's arguments.
enum class GateId : std::uint32_t {};

/// Keeps tasks running until the test calls `open`, so that no test depends on timing.
///
/// Processes share their gates if `YOKE_TEST_GATES` names the same file in all of them. The destructor opens the gate.
/// Declare a gate after any object whose destructor waits for tasks, so that a failed assertion cannot hang the test.
class Gate {
 public:
  Gate();
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }  // NOLINT(bugprone-exception-escape): the constructor has made the table

  GateId id() const { return id_; }
  void open() const;
  /// Returns how many tasks have reached the gate.
  std::size_t arrivals() const;
  /// Waits until `count` tasks have reached the gate. Throws if that takes more than a minute.
  void await_arrivals(std::size_t count = 1) const;

 private:
  GateId id_;
};

// Kernels call the functions below.

/// Records that a task has reached the gate, without waiting.
void arrive_at(GateId id);
/// Records an arrival, and waits until the gate is open. Throws after two minutes, so that the test times out first.
void pass_through(GateId id);

}  // namespace yoke::testing
