#include "runtime/dependences.hpp"

#include <fmt/format.h>

namespace yoke::dvmh {
namespace {

/// For each index, by how many steps of the serial order the second of two iterations may follow the first, if they
/// reach the same element. An empty entry means that this is unknown.
using Distances = std::vector<std::optional<Range>>;

/// Returns nothing if the two references never reach the same element.
std::optional<Distances> distances_between(const Expr& first, const Expr& second, const LoopCall& call) {
  const SubscriptContext context = call.context();
  Distances distances(call.steps.size());
  for (std::size_t at = 0; at < first.arguments().size(); ++at) {
    const Expr& x = first.arguments()[at];
    const Expr& y = second.arguments()[at];
    if ((context.range_of(x, call.iterations) & context.range_of(y, call.iterations)).empty()) return std::nullopt;
    const LinearForm a = context.linear_form_of(x, call.iterations);
    const LinearForm b = context.linear_form_of(y, call.iterations);
    if (a.factor == 0 || a.factor != b.factor || a.index != b.index || !a.offset.is_bounded() || !b.offset.is_bounded())
      continue;
    const Range range = solutions_of(a.factor, {a.offset.low - b.offset.high, a.offset.high - b.offset.low});
    distances[a.index] = distances[a.index].value_or(range) & range;
  }
  for (std::size_t index = 0; index < distances.size(); ++index) {
    const Index span = std::min(call.iterations[index].size() - 1, far - 1);
    if (!distances[index] && span > 0) continue;
    // Where the start depends on an outer index, the values need not differ by multiples of the step.
    const Index step = call.steps[index];
    const Index unit = !call.site->dependent_ranges[index] ? step : step > 0 ? 1 : -1;
    distances[index] = solutions_of(unit, distances[index].value_or(Range{0, 0}) & Range{-span, span});
    if (distances[index]->empty()) return std::nullopt;
  }
  return distances;
}

/// Returns whether one iteration may be ahead of the other in one index, and behind it in another.
bool may_be_antidiagonal(const Distances& distances) {
  for (const std::optional<Range>& one : distances) {
    for (const std::optional<Range>& other : distances) {
      if (&one != &other && one && other && one->high > 0 && other->low < 0) return true;
    }
  }
  return false;
}

class DependenceFinder {
 public:
  explicit DependenceFinder(const LoopCall& call)
      : call_(call),
        usages_(call.site->usages),
        found_{std::vector<bool>(call.steps.size()), std::vector<bool>(call.steps.size()),
               std::vector<bool>(usages_.size())} {}

  Dependences find() {
    for (std::size_t written = 0; written < usages_.size(); ++written) {
      for (const Expr& write : usages_[written].writes) {
        for (const Expr& other : usages_[written].writes) add_pair(written, write, other, Other::write);
        for (std::size_t at = 0; at < usages_.size(); ++at) {
          // Pointers and remote copies give an array several arguments.
          const HostArray& host = call_.arguments[at].host;
          if (host.data != call_.arguments[written].host.data || host.bounds != call_.arguments[written].host.bounds)
            continue;
          for (const Expr& read : usages_[at].reads)
            add_pair(written, write, read, usages_[at].is_remote ? Other::remote_read : Other::read);
        }
      }
    }
    return std::move(found_);
  }

 private:
  enum class Other { write, read, remote_read };

  /// Returns whether PARALLEL is taken at its word that a reference reaches another element in each iteration.
  bool is_taken_as_distinct(const Expr& reference, const Distances& distances, Other other) const {
    const auto is_unknown = [](const Expr& subscript) { return subscript.is(Expr::Kind::star); };
    if (std::ranges::any_of(reference.arguments(), is_unknown) && other == Other::write) return true;
    for (std::size_t index = 0; index < distances.size(); ++index) {
      if (!distances[index] && !mentions(reference, call_.site->index_names[index])) return false;
    }
    return true;
  }

  void add_pair(std::size_t argument, const Expr& write, const Expr& reference, Other other) {
    const ArgumentUsage& usage = usages_[argument];
    std::optional<Distances> distances = distances_between(write, reference, call_);
    if (!distances) return;
    const auto unknowns = std::ranges::count(*distances, std::optional<Range>());
    if (unknowns > 0 && (other == Other::remote_read || usage.is_consistent ||
                         (to_text(write) == to_text(reference) && is_taken_as_distinct(write, *distances, other)))) {
      return;
    }
    found_.has_stale_copy = found_.has_stale_copy || other == Other::remote_read;
    const auto moving = std::ranges::count_if(*distances, [](const std::optional<Range>& each) {
      return each != Range{0, 0};
    });
    // With SHADOW_RENEW and a condition, the programmer says that old values suffice, as in a red-black sweep.
    if (moving == 0 || (usage.is_renewed && usage.is_conditional && !usage.is_across)) return;
    found_.carries[argument] = true;
    if (other == Other::read && reference.base_name() != write.base_name())
      found_.why_serial = fmt::format("{} and {} are one array", write.base_name(), reference.base_name());
    if (may_be_antidiagonal(*distances) || (unknowns > 0 && moving > 1 && !usage.is_across)) {
      found_.is_serial_by_across = usage.is_across;
      found_.why_serial = usage.is_across ? fmt::format("{} lies ahead of {} in one index and behind it in another",
                                                        to_text(reference), to_text(write))
                                          : fmt::format(
                                                "{} may be what another iteration writes as {}; if not, list {} in "
                                                "PRIVATE, REDUCTION, CONSISTENT or REMOTE_ACCESS",
                                                to_text(reference), to_text(write), usage.name());
    }
    for (std::size_t index = 0; index < distances->size(); ++index) {
      if ((*distances)[index] == Range{0, 0}) continue;
      found_.is_ordered[index] = true;
      found_.is_declared[index] = found_.is_declared[index] || usage.is_across;
    }
  }

  const LoopCall& call_;
  const std::vector<ArgumentUsage>& usages_;
  Dependences found_;
};

}  // namespace

Dependences dependences_of(const LoopCall& call) { return DependenceFinder(call).find(); }

}  // namespace yoke::dvmh
