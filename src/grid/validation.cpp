#include "grid/validation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grid/storage.hpp"

namespace yoke::grid::detail {
namespace {

/// Returns whether each device has the array's elements for the loop's points there. This test is for an array whose
/// layout was not aligned with the loop's.
bool is_colocated(const LoopOptions& loop, const ArgumentUse& use) {
  const Split& split = *use.array->split;
  for (std::size_t part = 0; part < split.subdomains.size(); ++part) {
    const Box4 points = loop.split->subdomains[part].owned & loop.box;
    const Box4& within_reach = use.writes ? split.subdomains[part].owned : use.array->held[part];
    if (points.empty() ||
        (split.alignment_group->is_replicated && (!use.writes || loop.split->alignment_group->is_replicated)))
      continue;
    if (split.axes != loop.split->axes || !within_reach.contains(points)) return false;
  }
  return true;
}

/// Returns whether the loop would write different values to the replicas of an array.
bool copies_would_differ(const LoopOptions& loop, const Split& written) {
  for (std::size_t part = 0; part < written.subdomains.size(); ++part) {
    const Subdomain& subdomain = written.subdomains[part];
    if (!subdomain.primary && !subdomain.owned.empty() && loop.split->subdomains[part].primary) return true;
  }
  return false;
}

/// Returns whether two layouts give each part the same points. A pipeline needs this, because it selects the shadows to
/// send by the loop's own indices.
bool has_the_same_points(const Split& loop, const Split& array) {
  return loop.axes == array.axes &&
         std::ranges::equal(loop.subdomains, array.subdomains, {}, &Subdomain::owned, &Subdomain::owned);
}

/// Returns why the loop cannot use this array, or null if it can.
const char* problem_with(const LoopOptions& loop, const ArgumentUse& use, bool carries_dependences) {
  const Split& split = *use.array->split;
  for (std::size_t axis = 0; axis < max_axes && use.writes; ++axis) {
    const bool lacks_shadows = is_directed(loop.orders[axis]) && use.array->shadows.width[axis] == 0;
    if (lacks_shadows && carries_dependences && cuts(*loop.split, loop.box, axis))
      return "needs shadows along each split axis that has an order";
  }
  if (&split == loop.split.get()) return nullptr;
  if (&split.context() != &loop.split->context()) return "lies on the devices of another machine";
  if (split.alignment_group != loop.split->alignment_group && !is_colocated(loop, use)) {
    return "is split otherwise than the loop; align it with the loop's layout, or redistribute it";
  }
  if (!use.writes) return nullptr;
  if (copies_would_differ(loop, split)) return "is replicated and written, so the loop must be replicated too";
  if (loop.orders != Orders{} && use.array->shadows.width != Point4{} && !has_the_same_points(*loop.split, split)) {
    return "is written with dependences and has shadows, so it must have the loop's layout";
  }
  return nullptr;
}

}  // namespace

bool cuts(const Split& split, const Box4& box, std::size_t axis) {
  return std::ranges::any_of(split.subdomains, [&](const Subdomain& subdomain) {
    const Box4 own = subdomain.owned & box;
    return !own.empty() && own.extent(axis) < box.extent(axis);
  });
}

void validate(const LoopOptions& loop, const LoopProgram& program) {
  loop.split->check_within(loop.box, "the loop's box");
  if (loop.collapse > loop.split->axes) {
    throw InvalidArgument(fmt::format("a loop of {} axes cannot collapse {}", loop.split->axes, *loop.collapse));
  }
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    if (loop.orders[axis] == Order::uncut && cuts(*loop.split, loop.box, axis)) {
      throw InvalidArgument(
          fmt::format("the loop's axis {} must stay uncut, but its layout splits it", axis - loop.split->first_axis()));
    }
  }
  // Dependences pass between parts through the shadows of written arrays, so at least one of those must have shadows.
  const bool has_dependence_array = std::ranges::any_of(
      program.uses, [](const ArgumentUse& use) { return use.writes && use.array->shadows.width != Point4{}; });
  for (std::size_t argument = 0; argument < program.uses.size(); ++argument) {
    const ArgumentUse& use = program.uses[argument];
    if (const char* problem =
            use.array ? problem_with(loop, use, !has_dependence_array || use.array->shadows.width != Point4{})
                      : nullptr) {
      throw InvalidArgument(fmt::format("the loop's argument {} {}", argument + 1, problem));
    }
  }
}

}  // namespace yoke::grid::detail
