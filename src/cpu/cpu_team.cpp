// Parallel calls, barriers and wavefronts on the workers of one task.

#include "cpu/cpu_team.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/invocation.hpp"
#include "local/float_mode.hpp"
#include "yoke/error.hpp"

namespace yoke::cpu {
namespace {

/// Thrown to unwind a member when another has failed. It is not a `std::exception`, so that kernels don't catch it.
struct TeammateFailed {};

std::size_t round_up_to_cache_line(std::size_t bytes) {
  return (bytes + detail::cache_line_bytes - 1) / detail::cache_line_bytes * detail::cache_line_bytes;
}

std::size_t scratch_offset(const Plan& plan, std::size_t member) {
  return round_up_to_cache_line(plan.scratch_bytes) + member * round_up_to_cache_line(plan.scratch_bytes_per_thread);
}

}  // namespace

CpuTeam::CpuTeam(const local::LocalTask& task, const local::Assignment& assignment)
    : task_(task),
      plan_(task.plan),
      preemption_(assignment.preemption),
      wakeup_(assignment.workers.at(assignment.cores.front()).team_wakeup()),
      scratch_(scratch_offset(plan_, assignment.cores.size()), task.scratch_contents()) {
  helpers_.reserve(assignment.cores.size() - 1);
  for (const unsigned core : assignment.cores.subspan(1)) helpers_.push_back(&assignment.workers.at(core));
}

std::span<std::byte> CpuTeam::scratch(unsigned member) const {
  if (member >= size()) throw InvalidArgument(fmt::format("a team of {} has no member {}", size(), member));
  return {scratch_.data() + scratch_offset(plan_, member), plan_.scratch_bytes_per_thread};
}

void CpuTeam::throw_if_cancelled() const {
  preemption_.give_way_if_due();
  if (task_.stop_requested.load(std::memory_order_relaxed)) throw Cancelled("cancelled while running");
}

template <class Done>
void CpuTeam::wait_until(const Done& done) {
  if (done() || (detail::team_member_may_spin() && detail::spin_until(done))) return;
  wakeup_.sleep_until(done);
}

template <class Done>
void CpuTeam::wait_for_members(const Done& done) {
  wait_until([&] { return done() || failed_.load(); });
  if (failed_) throw TeammateFailed{};
}

void CpuTeam::run_members(detail::FunctionRef<void(unsigned)> body, bool needs_all) {
  if (body_) throw InvalidOperation("a team's parallel calls cannot nest");
  body_ = &body;
  if (size() > 1) {
    fegetmode(&float_mode_);
    busy_members_ = size() - 1;
    for (local::Worker* helper : helpers_) helper->post(*this);
  }
  run_body(0);
  for (local::Worker* helper : helpers_) {
    if (!needs_all && helper->withdraw()) --busy_members_;
  }
  wait_until([&] { return busy_members_.load() == 0; });
  body_ = nullptr;
  if (failed_) {
    failed_ = false;
    at_barrier_ = 0;
    std::rethrow_exception(std::exchange(error_, nullptr));
  }
}

void CpuTeam::run(local::Worker& worker) {
  {
    // Members use the leader's floating-point mode. Otherwise results would depend on the size of the team.
    const local::FloatModeScope mode(&float_mode_);
    const detail::RunningKernelScope scope(task_.kernel->name.c_str());
    run_body(static_cast<unsigned>(std::ranges::find(helpers_, &worker) - helpers_.begin()) + 1);
  }
  // Copy this reference first. Once the count reaches zero, the leader may return and destroy the team.
  detail::EventCount& wakeup = wakeup_;
  if (--busy_members_ == 0) wakeup.notify_all();
  worker.spin_for_next_item();
}

void CpuTeam::run_body(unsigned member) {
  try {
    (*body_)(member);
  } catch (...) {
    if (!failed_.exchange(true)) error_ = std::current_exception();
    wakeup_.notify_all();
  }
}

void CpuTeam::barrier() {
  if (!body_) throw InvalidOperation("a barrier belongs inside the team's `run`");
  const unsigned passed = barriers_passed_;
  if (++at_barrier_ == size()) {
    at_barrier_ = 0;
    ++barriers_passed_;
    wakeup_.notify_all();
  } else {
    wait_for_members([&] { return barriers_passed_.load() != passed; });
  }
}

void CpuTeam::wavefront(std::size_t rows, detail::FunctionRef<IndexRange(std::size_t)> columns, Tile tile) {
  if (rows == 0) return;
  // Rows are dealt to the members round-robin. Each member publishes its progress as a tile index, counted row by row
  // over the bounding rectangle.
  struct alignas(detail::cache_line_bytes) Progress {
    std::atomic<std::size_t> tiles{0};
  };
  std::vector<Progress> progress(size());
  std::size_t width = 1;
  for (std::size_t row = 0; row < rows; ++row) width = std::max(width, columns(row).end + 1);

  run([&](unsigned member) {
    const std::atomic<std::size_t>& above = progress[(member + size() - 1) % size()].tiles;
    std::size_t seen_above = 0;
    const auto wait_for_row_above = [&](std::size_t row, std::size_t column) {
      const auto may_start = [&] { return row == 0 || seen_above > (row - 1) * width + column; };
      if (may_start()) return;
      wait_for_members([&] {
        seen_above = above;
        return may_start();
      });
    };
    const auto publish = [&](std::size_t tiles) {
      progress[member].tiles = tiles;
      wakeup_.notify_all();
    };
    for (std::size_t row = member; row < rows; row += size()) {
      const IndexRange range = columns(row);
      for (std::size_t column = range.begin; column < range.end; ++column) {
        wait_for_row_above(row, column);
        tile(row, column, member);
        publish(row * width + column + 1);
      }
      wait_for_row_above(row, width - 1);  // an empty row must not let the next row overtake the previous one
      publish((row + 1) * width);
    }
  });
}

}  // namespace yoke::cpu
