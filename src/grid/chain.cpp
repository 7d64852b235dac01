// Implements `LoopChain::run`. On one CPU device, the whole chain is a single task that runs its slabs in turn.

#include <algorithm>

#include "grid/chain_schedule.hpp"
#include "grid/copy_kernels.hpp"
#include "grid/moves.hpp"
#include "grid/slab_prefetcher.hpp"
#include "grid/storage.hpp"
#include "grid/team_loop.hpp"
#include "grid/validation.hpp"

namespace yoke::grid::detail {
namespace {

/// A slab with fewer points is not worth waking the team for.
constexpr Index min_shared_points = 2048;

constexpr std::size_t record_alignment = 64;

/// A step, in the form that a task may hold.
struct FusedStep {
  std::size_t first_axis;
  /// For each argument that is an array, its position among the arrays of the task.
  std::vector<std::optional<std::size_t>> arrays;
  LoopProgram program;
  LoopChunk chunk;
  std::size_t record_offset = 0;  ///< Where its reductions lie among those of all steps.
  std::vector<Move> moves;        ///< A renewal has these in place of a program.
};

class ChainWork final : public PartWork {
 public:
  ChainWork(std::vector<FusedStep> steps, std::vector<Slab> slabs, std::span<const ArgumentUse> arrays,
            std::size_t record_bytes)
      : steps_(std::move(steps)),
        slabs_(std::move(slabs)),
        cold_planes_(find_cold_planes(slabs_, arrays)),
        record_bytes_(record_bytes) {
    for (const FusedStep& step : steps_) points_ += step.program.body ? static_cast<double>(step.chunk.box.size()) : 0;
    for (const ColdPlane& plane : cold_planes_) cold_bytes_ += static_cast<double>(plane.bytes);
  }

  Plan plan(DeviceKind /*kind*/) const override {
    return {.work = points_,
            .max_threads = any_threads,
            .scratch_bytes_per_thread = record_bytes_,
            .result_size = record_bytes_};
  }

  void run(Team& team, const Descriptors& arrays, yoke::detail::Operand& records) const override {
    for (unsigned member = 0; member < team.size(); ++member) std::ranges::fill(team.scratch(member), std::byte{});
    run_slabs(team, arrays);
    for (const FusedStep& step : steps_) {
      for (unsigned member = 0; member < team.size() && step.program.handlers.record_bytes > 0; ++member) {
        step.program.handlers.merge(step.program.body.get(), records.data + step.record_offset,
                                    team.scratch(member).data() + step.record_offset);
      }
    }
  }

  void run(cuda::Context& /*context*/, const Descriptors& /*arrays*/,
           yoke::detail::Operand& /*records*/) const override {
    throw InvalidOperation("a fused chain runs only on cores");
  }

 private:
  void run_slabs(Team& team, const Descriptors& arrays) const {
    std::vector<SlabPrefetcher> prefetchers;
    for (unsigned member = 0; member < team.size(); ++member)
      prefetchers.emplace_back(cold_planes_, arrays, member, team.size(), cold_bytes_ / std::max(points_, 1.0));
    Descriptors descriptors;
    for (std::size_t index = 0; index < slabs_.size(); ++index) {
      const Slab& slab = slabs_[index];
      const FusedStep& step = steps_[slab.step];
      const Box4 box = step.chunk.box & step.chunk.box.with(step.first_axis, slab.begin, slab.end);
      if (box.empty()) continue;
      descriptors.clear();
      for (const auto array : step.arrays) descriptors.push_back(array ? arrays[*array] : ArrayDescriptor());
      divide(team, {box}, step.first_axis, [&](const Box4& share, unsigned member) {
        if (!step.program.body) return copy_shadows(step, share, descriptors[0]);
        LoopChunk chunk = step.chunk;
        if (!cold_planes_.empty()) chunk.prefetcher = &prefetchers[member];
        prefetchers[member].start_slab(index);
        TeamLoop{team, step.program, chunk, descriptors}.run_box(share,
                                                                 team.scratch(member).data() + step.record_offset);
      });
    }
  }

  /// Gives each thread the same rows of every slab if it can, so that they stay in that thread's cache.
  template <class Run>
  static void divide(Team& team, const LoopChunk& chunk, std::size_t first_axis, const Run& run) {
    if (team.size() == 1 || chunk.box.size() < min_shared_points) return run(chunk.box, 0);
    std::size_t axis = first_axis;
    for (std::size_t other = first_axis + 1; other < fastest_axis; ++other) {
      if (chunk.box.extent(other) >= std::min<Index>(chunk.box.extent(axis), team.size())) axis = other;
    }
    team.run([&](unsigned member) {
      const Box4 share = block_in_order(chunk, axis, member, team.size()).box;
      if (!share.empty()) run(share, member);
    });
  }

  /// Copies the shadows that lie within `box`.
  static void copy_shadows(const FusedStep& step, const Box4& box, const ArrayDescriptor& array) {
    for (const Move& move : step.moves) {
      if (move.destination.begin[step.first_axis] >= box.end[step.first_axis] ||
          move.destination.end[step.first_axis] <= box.begin[step.first_axis])
        continue;
      const Box4 to = move.destination & box;
      if (to.empty()) continue;
      Box4 from = to;
      for (std::size_t axis = 0; axis < max_axes; ++axis) {
        const Index shift = move.source.begin[axis] - move.destination.begin[axis];
        from = from.with(axis, to.begin[axis] + shift, to.end[axis] + shift);
      }
      copy_on_host(copy_between({array.held, from}, {array.held, to}, array.element_bytes), array.data, array.data);
    }
  }

  std::vector<FusedStep> steps_;
  std::vector<Slab> slabs_;
  std::vector<ColdPlane> cold_planes_;
  std::size_t record_bytes_;
  double points_ = 0;
  double cold_bytes_ = 0;
};

GridContext& context_of(const ChainStep& step) {
  return step.renewed ? step.renewed->context() : step.loop.split->context();
}

bool can_fuse(const ChainStep& step, const GridContext& context) {
  if (&context_of(step) != &context || context.rank_of.size() > 1 || context.checks_every_loop) return false;
  if (!is_in_process(context.devices[0]) || kind_of(context.devices[0]) != DeviceKind::cpu) return false;
  if (step.renewed) return !step.renewed->renewing;
  const LoopOptions& loop = step.loop;
  return loop.orders == Orders{} && !loop.checked && !loop.collapse && loop.target != DeviceKind::cuda;
}

void run_fused(std::span<const ChainStep> steps, GridContext& context, std::size_t slab_bytes) {
  std::vector<ArgumentUse> arrays;
  const auto position_of = [&](const std::shared_ptr<ArrayStorage>& array, bool writes) {
    auto known = std::ranges::find(arrays, array, &ArgumentUse::array);
    if (known == arrays.end()) known = arrays.insert(known, {array});
    known->writes = known->writes || writes;
    return static_cast<std::size_t>(known - arrays.begin());
  };
  std::vector<FusedStep> fused;
  std::size_t record_bytes = 0;
  for (const auto& [loop, program, renewed, finish] : steps) {
    if (renewed) {
      fused.push_back({.first_axis = renewed->split->first_axis(),
                       .arrays = {position_of(renewed, true)},
                       .chunk = {renewed->held[0]},
                       .moves = shadow_moves(*renewed)});
      continue;
    }
    validate(loop, program);
    FusedStep& step = fused.emplace_back(FusedStep{.first_axis = loop.split->first_axis(),
                                                   .program = {program.handlers, program.body},
                                                   .chunk = {loop.box, loop.orders, loop.box, loop.band},
                                                   .record_offset = record_bytes});
    record_bytes += (program.handlers.record_bytes + record_alignment - 1) / record_alignment * record_alignment;
    for (const ArgumentUse& use : program.uses)
      step.arrays.push_back(use.array ? std::optional(position_of(use.array, use.writes)) : std::nullopt);
  }
  const Device& device = context.devices[0];
  const auto work = std::make_shared<ChainWork>(fused, schedule_slabs(steps, slab_bytes * device.info().threads),
                                                arrays, record_bytes);
  Records started = start_on(device, context, 0, arrays, work);
  if (record_bytes == 0) return;
  const std::vector<std::byte> records = started.get();
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (steps[index].program.handlers.record_bytes > 0) steps[index].finish(&records[fused[index].record_offset]);
  }
}

}  // namespace

void run(std::span<const ChainStep> steps, std::size_t slab_bytes) {
  if (steps.empty()) return;
  GridContext& context = context_of(steps[0]);
  if (std::ranges::all_of(steps, [&](const ChainStep& step) { return can_fuse(step, context); }))
    return run_fused(steps, context, slab_bytes);
  for (const ChainStep& step : steps) {
    if (step.renewed) {
      begin_renewal(*step.renewed);
      end_renewal(*step.renewed);
    } else {
      std::vector<std::byte> record(step.program.handlers.record_bytes);
      run(step.loop, step.program, record.data());
      if (!record.empty()) step.finish(record.data());
    }
  }
}

}  // namespace yoke::grid::detail
