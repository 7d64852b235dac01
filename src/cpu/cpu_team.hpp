#pragma once

#include <atomic>
#include <cfenv>
#include <exception>
#include <span>
#include <vector>

#include "core/block.hpp"
#include "local/local_task.hpp"
#include "local/preemption.hpp"
#include "yoke/plan.hpp"
#include "yoke/team.hpp"

namespace yoke::cpu {

/// The `Team` that a CPU kernel receives. It lives on the leader's stack. The other members are workers whose cores the
/// scheduler has reserved for this task. They are idle between parallel calls, so a team needs no setup: each parallel
/// call simply posts the team to them as a work item.
class CpuTeam final : public Team, private local::WorkItem {
 public:
  CpuTeam(const local::LocalTask& task, const local::Assignment& assignment);

  unsigned size() const override { return static_cast<unsigned>(helpers_.size()) + 1; }
  std::span<std::byte> scratch() const override { return {scratch_.data(), plan_.scratch_bytes}; }
  std::span<std::byte> scratch(unsigned member) const override;
  void throw_if_cancelled() const override;
  void run(detail::FunctionRef<void(unsigned)> body) override { run_members(body, true); }
  void run_with_helpers(detail::FunctionRef<void(unsigned)> body) override { run_members(body, false); }
  void barrier() override;
  void wavefront(std::size_t rows, detail::FunctionRef<IndexRange(std::size_t)> columns, Tile tile) override;

 private:
  /// Runs one member's part of the current parallel call, on that member's worker.
  void run(local::Worker& worker) override;
  /// Runs one parallel call. Unless `needs_all` is set, members that have not begun when the leader is done are left
  /// out.
  void run_members(detail::FunctionRef<void(unsigned)> body, bool needs_all);
  void run_body(unsigned member);
  template <class Done>
  void wait_until(const Done& done);
  /// Like `wait_until`, but throws to unwind this member if another member has thrown.
  template <class Done>
  void wait_for_members(const Done& done);

  const local::LocalTask& task_;
  const Plan& plan_;
  local::Preemption& preemption_;
  std::vector<local::Worker*> helpers_;  // the members after the leader
  detail::EventCount& wakeup_;
  detail::Block scratch_;

  const detail::FunctionRef<void(unsigned)>* body_ = nullptr;
  femode_t float_mode_{};
  std::exception_ptr error_;
  std::atomic<bool> failed_{false};
  alignas(detail::cache_line_bytes) std::atomic<unsigned> busy_members_{0};
  std::atomic<unsigned> at_barrier_{0};
  std::atomic<unsigned> barriers_passed_{0};
};

}  // namespace yoke::cpu
