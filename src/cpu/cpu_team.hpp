#pragma once

#include <atomic>
#include <cfenv>
#include <exception>
#include <span>

#include "core/block.hpp"
#include "local/workers.hpp"
#include "yoke/plan.hpp"
#include "yoke/team.hpp"

namespace yoke::cpu {

/// Lives on the leader's stack. Between parallel calls the other members are idle workers whose cores nobody else may
/// take, so a team needs no assembling.
class CpuTeam final : public Team, private local::Errand {
 public:
  CpuTeam(local::Workers& workers, std::span<const unsigned> cores, const Plan& plan,
          const std::atomic<bool>& cancelled, detail::Block::Contents scratch);

  unsigned size() const override { return static_cast<unsigned>(cores_.size()); }
  std::span<std::byte> scratch() const override { return {scratch_.data(), plan_.scratch_bytes}; }
  std::span<std::byte> scratch(unsigned member) const override;
  void throw_if_cancelled() const override;
  void run(detail::FunctionRef<void(unsigned)> body) override { run_members(body, true); }
  void run_with_helpers(detail::FunctionRef<void(unsigned)> body) override { run_members(body, false); }
  void barrier() override;
  void wavefront(std::size_t rows, detail::FunctionRef<IndexRange(std::size_t)> columns, Tile tile) override;

 private:
  void run(unsigned core) override;
  void run_members(detail::FunctionRef<void(unsigned)> body, bool needs_all);
  void run_body(unsigned member);
  template <class Done>
  void wait_until(const Done& done);
  /// As `wait_until`, but leaves the body if another member has thrown.
  template <class Done>
  void wait_for_members(const Done& done);

  local::Workers& workers_;
  std::span<const unsigned> cores_;
  const Plan& plan_;
  const std::atomic<bool>& cancelled_;
  detail::EventCount& bell_;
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
