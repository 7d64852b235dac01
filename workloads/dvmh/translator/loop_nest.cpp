#include "translator/loop_nest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "frontend/intrinsics.hpp"

namespace yoke::dvmh {
namespace {

constexpr std::size_t max_parallel_indices = 7;

bool does_nothing(const Statement& statement) {
  return statement.is(Statement::Kind::no_operation) || statement.is(Statement::Kind::pragma) ||
         (statement.directive && !statement.directive->is_executable());
}

/// Returns whether a CYCLE or an EXIT ends more than one iteration of the nest. `open` has the constructs around it
/// within the body.
bool leaves_iteration(const Statement& jump, const std::vector<const Statement*>& open, const ParallelLoop& loop) {
  const auto is_its_construct = [&](const Statement* start) {
    return jump.construct.empty() ? start->end().is(Statement::Kind::end_do) : start->construct == jump.construct;
  };
  if (std::ranges::any_of(open, is_its_construct)) return false;
  return jump.is(Statement::Kind::exit) || !is_its_construct(loop.indices.back().loop);
}

}  // namespace

void find_nest(std::span<const Statement> statements, ParallelLoop& loop) {
  const std::vector<std::string>& names = statements[0].directive->parallel.indices;
  const Location& where = statements[0].source.where;
  if (names.size() > max_parallel_indices) throw CompileError(where, "a directive takes up to 7 indices");
  std::span<const Statement> inside = statements.subspan(1);
  std::set<std::string> left(names.begin(), names.end());
  for (std::size_t depth = 0; depth < names.size(); ++depth) {
    const auto first = std::ranges::find_if_not(inside, does_nothing);
    const bool is_listed =
        first != inside.end() && first->is(Statement::Kind::counted_do) && left.erase(first->operands[0].text) > 0;
    if (!is_listed || (depth > 0 && !std::all_of(&first->end() + 1, inside.data() + inside.size(), does_nothing))) {
      throw CompileError(where,
                         fmt::format("PARALLEL must come right before DO loops over {}, with no statement between "
                                     "them; list only the loops that are nested that tightly",
                                     fmt::join(names, ", ")));
    }
    if (depth == 0) loop.nest = {&*first, first->length + 1};
    loop.indices.push_back({&*first});
    inside = {&*first + 1, first->length - 1};
  }
  loop.body = inside;
}

void check_body(const ParallelLoop& loop, Effects& effects) {
  using Kind = Statement::Kind;
  std::set<int> labels{loop.indices.back().loop->end().source.label};
  for (const Statement& statement : loop.body) labels.insert(statement.source.label);
  std::vector<const Statement*> open;
  for (const Statement& statement : loop.body) {
    const auto refuse = [&](const std::string& reason) { throw Obstacle{statement.source.where, reason}; };
    if (std::optional<Obstacle> obstacle = effects.obstacle_in(statement)) throw std::move(*obstacle);
    if (statement.is(Kind::unit_return) ||
        std::ranges::any_of(statement.targets, [&](int label) { return !labels.contains(label); }) ||
        ((statement.is(Kind::cycle) || statement.is(Kind::exit)) && leaves_iteration(statement, open, loop))) {
      refuse("it may jump out of an iteration");
    }
    if (statement.is(Kind::allocate) || statement.is(Kind::deallocate) || statement.is(Kind::pointer_assignment)) {
      refuse("it allocates or sets pointers; move that into a procedure");
    }
    if (statement.is(Kind::other) || statement.is(Kind::masked) || statement.is(Kind::block)) {
      refuse("the compiler cannot follow this kind of statement; move it into a procedure");
    }
    for (const NameUse& use : effects.of(statement).others) {
      if (intrinsic_kind(*use.symbol) == Intrinsic::status_inquiry)
        refuse(fmt::format("it calls {}; do that before the loop", use.name));
    }
    if (statement.length > 0) open.push_back(&statement);
    if (statement.ends_construct()) open.pop_back();
  }
}

bool may_be_read_later(const Symbol& variable, const ParallelLoop& loop, Analyses& analyses) {
  const Scope& unit = loop.scope->unit();
  const std::span<const Statement> body = unit.body();
  if (std::less()(loop.directive, body.data()) || std::less()(&body.back(), loop.directive))
    return false;  // the translator has made this loop, with indices of its own
  if (&variable.scope->unit() != &unit || (variable.is_dummy && !variable.is_by_value) ||
      variable.name == unit.result || !variable.common_place.empty() || variable.is_aliased || variable.is_pointer ||
      variable.is_target || unit.has_entry) {
    return true;
  }
  Liveness& liveness = analyses.liveness.try_emplace(&unit, body, analyses.effects).first->second;
  return liveness.reader_of(variable, liveness.after(&loop.nest.back() - body.data())) != nullptr ||
         ((variable.is_saved || unit.saves_all) && unit.kind != Scope::Kind::program &&
          liveness.reader_of(variable, 0) != nullptr);
}

}  // namespace yoke::dvmh
