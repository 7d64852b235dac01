// Checks a loop, starts it on this rank's parts, and finishes its reductions.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "grid/check.hpp"
#include "grid/part_task.hpp"
#include "grid/storage.hpp"

namespace yoke::grid::detail {
namespace {

/// Whether an array of another family has, on each device, the elements that the loop's points there stand for.
bool lies_with(const LoopOptions& loop, const Use& use) {
  const Split& split = *use.array->split;
  for (std::size_t part = 0; part < split.portions.size(); ++part) {
    const Box4 points = loop.split->portions[part].owned & loop.box;
    const Box4& within_reach = use.writes ? split.portions[part].owned : use.array->held[part];
    if (points.empty() || within_reach.contains(split.box)) continue;
    if (split.axes != loop.split->axes || !within_reach.contains(points)) return false;
  }
  return true;
}

bool copies_would_differ(const LoopOptions& loop, const Split& written) {
  for (std::size_t part = 0; part < written.portions.size(); ++part) {
    const Portion& portion = written.portions[part];
    if (!portion.primary && !portion.owned.empty() && loop.split->portions[part].primary) return true;
  }
  return false;
}

/// Shadows are passed on by the loop's own indices.
bool has_the_same_points(const Split& loop, const Split& array) {
  return loop.axes == array.axes &&
         std::ranges::equal(loop.portions, array.portions, {}, &Portion::owned, &Portion::owned);
}

/// Null if there is none.
const char* flaw_of(const LoopOptions& loop, const Use& use) {
  const Split& split = *use.array->split;
  if (&split == loop.split.get()) return nullptr;
  if (&split.site() != &loop.split->site()) return "lies on the devices of another machine";
  if (split.family != loop.split->family && !lies_with(loop, use)) {
    return "is split otherwise than the loop; align it with the loop's layout, or redistribute it";
  }
  if (!use.writes) return nullptr;
  if (copies_would_differ(loop, split)) return "is replicated and written, so the loop must be replicated too";
  if (loop.orders != Orders{} && use.array->shadows.width != Point4{} && !has_the_same_points(*loop.split, split)) {
    return "is written with dependences and has shadows, so it must have the loop's layout";
  }
  return nullptr;
}

void validate(const LoopOptions& loop, const Program& program) {
  loop.split->check_within(loop.box, "the loop's box");
  if (loop.collapse > loop.split->axes) {
    throw InvalidArgument(fmt::format("a loop of {} axes cannot collapse {}", loop.split->axes, *loop.collapse));
  }
  for (std::size_t argument = 0; argument < program.uses.size(); ++argument) {
    const Use& use = program.uses[argument];
    if (const char* flaw = use.array ? flaw_of(loop, use) : nullptr) {
      throw InvalidArgument(fmt::format("the loop's argument {} {}", argument + 1, flaw));
    }
  }
}

/// The arrays whose shadows carry dependences from part to part.
std::vector<Storage*> carriers_of(const LoopOptions& loop, const Program& program) {
  std::vector<Storage*> arrays;
  for (const Use& use : program.uses) {
    if (loop.orders == Orders{} || !use.writes || use.array->shadows.width == Point4{}) continue;
    if (std::ranges::count(arrays, use.array.get()) == 0) arrays.push_back(use.array.get());
  }
  return arrays;
}

void merge_all(const Handlers& handlers, std::span<const std::byte> records, std::byte* into) {
  for (std::size_t at = 0; at < records.size(); at += handlers.record_bytes) handlers.merge(into, &records[at]);
}

}  // namespace

void run(const LoopOptions& loop, const Program& program, std::byte* record) {
  validate(loop, program);
  if (loop.box.empty()) return;
  const Split& split = *loop.split;
  const Site& site = split.site();
  const std::vector<Storage*> carriers = carriers_of(loop, program);
  for (Storage* array : carriers) begin_renewal(*array);
  for (Storage* array : carriers) end_renewal(*array);
  std::optional<Rehearsal> rehearsal;
  if (loop.checked || site.checks_every_loop) rehearsal.emplace(loop, program);

  std::vector<Future<std::vector<std::byte>>> counted;
  const auto start = [&](std::size_t part, const Box4& stage) {
    const Box4 box = split.portions[part].owned & stage;
    if (box.empty()) return;
    Future<std::vector<std::byte>> records = start_part(loop, program, part, box);
    if (program.handlers.record_bytes > 0 && split.portions[part].primary) counted.push_back(std::move(records));
  };
  if (carriers.empty()) {
    for (std::size_t device = 0; device < site.devices.size(); ++device) start(site.first_part() + device, loop.box);
  } else {
    run_pipelined(loop, carriers, start);
  }

  if (program.handlers.record_bytes > 0) {
    std::vector<std::byte> own(program.handlers.record_bytes);
    for (auto& records : counted) merge_all(program.handlers, records.get(), own.data());
    merge_all(program.handlers, split.machine.gather(own), record);
  }
  if (rehearsal) rehearsal->compare();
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
