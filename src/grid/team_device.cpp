// A device that runs inside a task, on that task's threads and scratch memory. `Machine(Team&)` is built on it.

#include "grid/team_device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/backend.hpp"
#include "core/builtin_kernels.hpp"
#include "core/event_state.hpp"
#include "core/invocation.hpp"
#include "core/saturating.hpp"
#include "yoke/grid/machine.hpp"
#include "yoke/team.hpp"

namespace yoke::grid::detail {
namespace {

namespace core = yoke::detail;

/// The team of a nested task. It forwards to the outer task's team, or uses only that team's leader if the nested
/// task's plan asks for one thread.
class InnerTeam final : public Team {
 public:
  InnerTeam(Team& outer, const Plan& plan, std::span<std::byte> scratch)
      : outer_(outer), plan_(plan), scratch_(scratch) {}

  unsigned size() const override { return plan_.max_threads > 1 ? outer_.size() : 1; }
  std::span<std::byte> scratch() const override { return scratch_; }
  std::span<std::byte> scratch(unsigned member) const override {
    return outer_.scratch(member).first(plan_.scratch_bytes_per_thread);
  }
  void throw_if_cancelled() const override { outer_.throw_if_cancelled(); }

  void run(core::FunctionRef<void(unsigned)> body) override { size() > 1 ? outer_.run(body) : body(0); }
  void run_with_helpers(core::FunctionRef<void(unsigned)> body) override {
    size() > 1 ? outer_.run_with_helpers(body) : body(0);
  }
  void barrier() override {
    if (size() > 1) outer_.barrier();
  }
  void wavefront(std::size_t rows, core::FunctionRef<IndexRange(std::size_t)> columns, Tile tile) override {
    if (size() > 1) return outer_.wavefront(rows, columns, tile);
    for (std::size_t row = 0; row < rows; ++row) {
      for (auto [column, end] = columns(row); column < end; ++column) tile(row, column, 0);
    }
  }

 private:
  Team& outer_;
  Plan plan_;
  std::span<std::byte> scratch_;
};

/// A synchronous back end that runs each task on the outer task's team, and allocates buffers in its scratch memory.
class TeamDevice final : public core::Backend, public std::enable_shared_from_this<TeamDevice> {
 public:
  explicit TeamDevice(Team& team) : team_(team) { register_kernels(kernels_); }

  bool belongs_to(const Team& team) const { return &team == &team_; }

  DeviceInfo info() const override { return {"cpu", "a task's team", team_.size(), team_.scratch().size()}; }
  DeviceStatus status() override { return {.memory_bytes = team_.scratch().size()}; }
  bool exportable() const override { return true; }

  core::Signature signature_of(std::string_view name) override {
    const core::ErasedKernel& kernel = kernel_named(name);
    return {kernel.name, kernel.parameters};
  }

  std::shared_ptr<core::BufferHandle> allocate(std::size_t bytes, std::span<const std::byte> contents) override {
    const auto buffer = std::make_shared<ScratchBuffer>(shared_from_this(), allocate_scratch(bytes));
    const std::span<std::byte> memory = buffer->host_memory();
    std::ranges::copy(contents, memory.begin());
    // Touching fresh pages is slow, so the task may give way between pieces.
    constexpr std::size_t step_bytes = std::size_t{2} << 20;
    for (std::size_t done = contents.size(); done < memory.size(); done += step_bytes) {
      team_.throw_if_cancelled();
      std::ranges::fill(memory.subspan(done, std::min(step_bytes, memory.size() - done)), std::byte{});
    }
    return buffer;
  }

  std::shared_ptr<core::StreamHandle> open_stream() override { return std::make_shared<core::StreamHandle>(); }

  std::shared_ptr<core::EventState> submit(core::Call&& call, const std::shared_ptr<core::StreamHandle>& /*stream*/,
                                           core::Submission /*how*/) override {
    team_.throw_if_cancelled();
    for (const std::shared_ptr<core::EventState>& earlier : call.after) Event(earlier).wait();
    const core::ErasedKernel& kernel = call.closure ? *call.closure : kernel_named(call.signature.name);
    if (kernel.cpu) run(kernel, call);
    auto completed = std::make_shared<core::EventState>();
    completed->end(nullptr);
    return completed;
  }

  bool publish(std::string_view /*name*/, const core::DeviceBytes& /*bytes*/,
               const core::Parameter& /*element*/) override {
    return false;
  }
  std::optional<core::DeviceBytes> find(std::string_view /*name*/, const core::Parameter& /*element*/) override {
    return std::nullopt;
  }

 private:
  /// A buffer in the scratch memory. Destroying it frees its range.
  class ScratchBuffer final : public core::BufferHandle {
   public:
    ScratchBuffer(const std::shared_ptr<TeamDevice>& device, std::span<std::byte> memory)
        : BufferHandle(device), device_(*device), memory_(memory) {}
    ~ScratchBuffer() override {
      if (!memory_.empty()) device_.allocations_.erase(memory_.data() - device_.team_.scratch().data());
    }
    std::span<std::byte> host_memory() const override { return memory_; }

   private:
    TeamDevice& device_;
    std::span<std::byte> memory_;
  };

  const core::ErasedKernel& kernel_named(std::string_view name) const {
    const core::ErasedKernel* builtin = core::find_builtin(name);
    return builtin ? *builtin : kernels_.named(name);
  }

  /// Allocates a range of the scratch memory by first fit. Ranges start at multiples of the cache line size.
  std::span<std::byte> allocate_scratch(std::size_t bytes) {
    if (bytes == 0) return {};
    const std::span<std::byte> all = team_.scratch();
    std::size_t begin = 0;
    for (const auto& [first, end] : allocations_) {
      if (first - begin >= bytes) break;
      begin =
          std::min((end + core::cache_line_bytes - 1) / core::cache_line_bytes * core::cache_line_bytes, all.size());
    }
    if (bytes > all.size() - begin) {
      throw OutOfMemory(fmt::format("the plan's scratch_bytes is {}, and must be at least {}", all.size(),
                                    core::saturating_add(begin, bytes)));
    }
    allocations_[begin] = begin + bytes;
    return all.subspan(begin, bytes);
  }

  static core::Operand operand_of(const core::Argument& argument) {
    const auto* slice = std::get_if<core::DeviceBytes>(&argument);
    if (!slice) return core::operand_of(argument);
    return {slice->handle->host_memory().data() + slice->offset, slice->size};
  }

  void run(const core::ErasedKernel& kernel, core::Call& call) {
    std::vector<core::Operand> operands(kernel.parameters.size());
    std::ranges::transform(call.arguments, operands.begin(), operand_of);
    const Plan plan = kernel.plan ? kernel.plan(operands) : Plan{};
    if (plan.scratch_bytes_per_thread > team_.scratch(0).size()) {
      throw OutOfMemory(
          fmt::format("a loop needs {} bytes for each thread, and the plan's scratch_bytes_per_thread is {}",
                      plan.scratch_bytes_per_thread, team_.scratch(0).size()));
    }
    const ScratchBuffer scratch(shared_from_this(), allocate_scratch(plan.scratch_bytes));
    InnerTeam team(team_, plan, scratch.host_memory());
    core::run_on_team(kernel, team, operands, call.result.get(), plan);
  }

  Team& team_;
  Registry kernels_;
  std::map<std::size_t, std::size_t> allocations_;  // maps the start of each buffer in the scratch memory to its end
};

}  // namespace

Device device_within(Team& team) {
  // All machines of one task must share one allocator for its scratch memory. A kernel stays on one thread, so a
  // thread-local pointer finds the task's device.
  thread_local std::weak_ptr<TeamDevice> latest;
  std::shared_ptr<TeamDevice> device = latest.lock();
  if (!device || !device->belongs_to(team)) latest = device = std::make_shared<TeamDevice>(team);
  return Device(device);
}

}  // namespace yoke::grid::detail
