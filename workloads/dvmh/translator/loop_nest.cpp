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

/// Follows which scalars are certain to have been assigned. It takes every inner loop to run at least once.
class DefiniteAssignments {
 public:
  bool has(const Symbol* symbol) const {
    return std::ranges::any_of(open_, [&](const Construct& construct) { return construct.in_branch.contains(symbol); });
  }
  void add(const Symbol* symbol) { open_.back().in_branch.insert(symbol); }

  /// Call this before the uses of a statement that starts a branch, and after those of any other.
  void follow(const Statement& statement) {
    using Kind = Statement::Kind;
    if (statement.is(Kind::if_then) || statement.is(Kind::select)) {
      open_.push_back({.has_branch = statement.is(Kind::if_then)});
    } else if (statement.starts_branch()) {
      end_branch();
      open_.back().has_default |= statement.operands.empty();
    } else if (statement.is(Kind::end_if) || statement.is(Kind::end_select)) {
      end_branch();
      const Construct ended = std::move(open_.back());
      open_.pop_back();
      if (ended.has_default && ended.in_all) open_.back().in_branch.insert(ended.in_all->begin(), ended.in_all->end());
    } else if (statement.is(Kind::cycle) || statement.is(Kind::exit) || statement.is(Kind::error_stop)) {
      open_.back().has_branch = false;  // this branch does not reach the end of its construct
    }
  }

 private:
  struct Construct {
    std::set<const Symbol*> in_branch;
    std::optional<std::set<const Symbol*>> in_all;
    bool has_branch = false;
    bool has_default = false;
  };

  void end_branch() {
    Construct& construct = open_.back();
    if (construct.has_branch && !construct.in_all) construct.in_all = construct.in_branch;
    if (construct.has_branch)
      std::erase_if(*construct.in_all, [&](const Symbol* each) { return !construct.in_branch.contains(each); });
    construct.in_branch.clear();
    construct.has_branch = true;
  }

  std::vector<Construct> open_{1};
};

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

std::map<const Symbol*, const Statement*> scalars_read_first(std::span<const Statement> body, Effects& effects) {
  std::map<const Symbol*, const Statement*> read_first;
  DefiniteAssignments assigned;
  for (const Statement& statement : body) {
    if (statement.starts_branch()) assigned.follow(statement);
    for (const VariableUse& use : effects.of(statement).variables) {
      if (use.access == Access::assigned && !use.is_partial) {
        assigned.add(use.symbol);
      } else if (use.access != Access::inquired && !assigned.has(use.symbol)) {
        read_first.try_emplace(use.symbol, &statement);
      }
    }
    if (!statement.starts_branch()) assigned.follow(statement);
  }
  return read_first;
}

}  // namespace yoke::dvmh
