// Implements `Loop::run`: starts the loop on this rank's parts, and combines its reductions over all ranks.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "grid/part_task.hpp"
#include "grid/serial_check.hpp"
#include "grid/storage.hpp"
#include "grid/validation.hpp"

namespace yoke::grid::detail {
namespace {

/// Returns the arrays whose shadows carry dependences between parts: those with shadows that an ordered loop writes.
std::vector<DependenceArray> dependence_arrays_of(const LoopOptions& loop, const LoopProgram& program) {
  std::vector<DependenceArray> arrays;
  for (const ArgumentUse& use : program.uses) {
    if (loop.orders == Orders{} || !use.writes || use.array->shadows.width == Point4{}) continue;
    if (loop.is_analysed && !use.placement) continue;
    if (std::ranges::count(arrays, use.array.get(), &DependenceArray::array) > 0) continue;
    arrays.push_back({use.array.get(), use.placement.value_or(Placement{{{0}, {1}, {2}, {3}}})});
  }
  return arrays;
}

/// Returns the function with which `SerialCheck` runs this loop.
SerialCheck::Run point_by_point(const LoopOptions& loop, const LoopProgram& program) {
  return [&](std::span<ArrayDescriptor> descriptors, const SerialCheck::MoveTo& move_to) {
    // Along axes without an order, the serial run goes down while the devices go up. An undeclared dependence then
    // changes the result.
    LoopChunk whole{loop.box, loop.orders, loop.box, loop.band};
    std::ranges::replace_if(whole.orders, std::not_fn(is_directed), Order::down);
    std::vector<std::byte> record(program.handlers.record_bytes);
    for (Index flat_index = 0; flat_index < loop.box.size(); ++flat_index) {
      LoopChunk one = whole;
      const Point4 steps = point_at(loop.box, flat_index);
      for (std::size_t axis = 0; axis < max_axes; ++axis) {
        const Index index = whole.index(axis, steps[axis] - loop.box.begin[axis]);
        one.box = one.box.with(axis, index, index + 1);
      }
      move_to(one.box.begin);
      program.handlers.point_by_point(program.body.get(), one, descriptors.data(), record.data());
    }
  };
}

void merge_all(const LoopProgram& program, std::span<const std::byte> records, std::byte* into) {
  for (std::size_t at = 0; at < records.size(); at += program.handlers.record_bytes) {
    program.handlers.merge(program.body.get(), into, &records[at]);
  }
}

}  // namespace

void run(const LoopOptions& loop, const LoopProgram& program, std::byte* record) {
  if (!loop.is_analysed) validate(loop, program);
  if (loop.box.empty()) return;
  const Split& split = *loop.split;
  const GridContext& context = split.context();
  const std::vector<DependenceArray> dependence_arrays = dependence_arrays_of(loop, program);
  for (const DependenceArray& each : dependence_arrays) begin_renewal(*each.array);
  for (const DependenceArray& each : dependence_arrays) end_renewal(*each.array);
  std::optional<SerialCheck> serial_check;
  if (!loop.is_analysed && (loop.checked || context.checks_every_loop))
    serial_check.emplace(loop, program.uses, point_by_point(loop, program));

  std::vector<Records> counted;
  std::vector<Records> awaited;
  const auto start = [&](std::size_t part, const Box4& stage) {
    const Box4 box = split.subdomains[part].owned & stage;
    if (box.empty()) return;
    Records records = start_part(loop, program, part, box);
    if (program.handlers.record_bytes > 0 && split.subdomains[part].primary) {
      counted.push_back(std::move(records));
    } else if (loop.is_analysed) {
      awaited.push_back(std::move(records));
    }
  };
  if (dependence_arrays.empty()) {
    for (std::size_t device = 0; device < context.devices.size(); ++device)
      start(context.first_part() + device, loop.box);
  } else {
    run_pipelined(loop, dependence_arrays, start);
  }

  for (const Records& records : awaited) records.wait();
  if (program.handlers.record_bytes > 0) {
    std::vector<std::byte> own(program.handlers.record_bytes);
    split.machine.together([&] {
      for (auto& records : counted) merge_all(program, records.get(), own.data());
    });
    merge_all(program, split.machine.gather(own), record);
  }
  if (serial_check) serial_check->compare();
}

VectorUnit vector_unit() {
  static const VectorUnit unit = [] {
    VectorUnit widest = VectorUnit::baseline;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) widest = VectorUnit::avx2;
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw")) {
      widest = VectorUnit::avx512;
    }
#endif
    const char* variable = secure_getenv("YOKE_GRID_VECTORS");
    const std::string_view limit = variable ? variable : "";
    if (limit.empty() || limit == "avx512") return widest;
    if (limit == "avx2" || limit == "none")
      return std::min(widest, limit == "avx2" ? VectorUnit::avx2 : VectorUnit::baseline);
    throw InvalidArgument(fmt::format("YOKE_GRID_VECTORS is '{}'; it must be avx512, avx2 or none", limit));
  }();
  return unit;
}

}  // namespace yoke::grid::detail
