#include "translator/body_uses.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace yoke::dvmh {

void BodyUses::add_body() {
  unsigned conditions = 0;
  bool may_have_jumped = false;
  for (const Statement& statement : loop_.body) {
    add(effects_.of(statement), statement, conditions > 0 || may_have_jumped);
    if (statement.is(Statement::Kind::if_then) || statement.is(Statement::Kind::select)) ++conditions;
    if (statement.is(Statement::Kind::end_if) || statement.is(Statement::Kind::end_select)) --conditions;
    may_have_jumped = may_have_jumped || statement.is(Statement::Kind::jump) || statement.is(Statement::Kind::cycle);
  }
}

void BodyUses::note(VariableUse use, const Statement& statement, bool is_conditional) {
  if (use.dummy && use.dummy->is_dynamic()) {
    throw Obstacle{statement.source.where, fmt::format("it passes {} as a pointer or an allocatable", use.name)};
  }
  if (use.access == Access::passed && use.is_in_function) use.access = Access::read;
  std::vector<Occurrence>& all = occurrences_[use.symbol];
  if (all.empty()) order_.push_back(use.symbol);
  all.push_back({std::move(use), &statement, is_conditional});
}

void BodyUses::add(const Uses& uses, const Statement& statement, bool is_conditional) {
  for (const VariableUse& use : uses.variables) note(use, statement, is_conditional);
  for (const NameUse& use : uses.others) {
    if (!other_symbols_.insert(use.symbol).second) continue;
    loop_.others.push_back(use);
    Scope* definition = effects_.definition_of(*use.symbol);
    if (!definition) continue;
    const ProcedureEffects* callee = effects_.of(*definition);
    if (!callee) continue;
    const bool is_internal = definition->parent != nullptr && definition->parent->kind != Scope::Kind::module;
    if (is_internal) {
      add_internal(*definition, statement);
      continue;
    }
    if (callee->obstacle) throw Obstacle(*callee->obstacle);
    for (const auto& [symbol, access] : callee->variables) {
      if (!symbol->is_dummy) shared_.push_back({{use.name, symbol, access}, &statement});
    }
  }
}

void BodyUses::add_internal(Scope& procedure, const Statement& call) {
  loop_.internal_procedures.push_back(&procedure);
  for (const Statement& statement : procedure.body()) {
    if (std::optional<Obstacle> obstacle = effects_.obstacle_in(statement)) throw std::move(*obstacle);
    Uses uses = effects_.of(statement);
    for (const VariableUse& use : uses.variables) {
      const bool is_own = procedure.contains(use.symbol->scope);
      if (is_own && (use.symbol->is_saved || !use.symbol->common_place.empty() || use.symbol->is_distributed())) {
        shared_.push_back({{procedure.name, use.symbol, use.access}, &call});
      }
      if (!is_own) note({use.name, use.symbol, std::min(use.access, Access::modified)}, call, true);
    }
    uses.variables.clear();
    std::erase_if(uses.others, [&](const NameUse& use) {
      return procedure.contains(use.symbol->scope) && !effects_.definition_of(*use.symbol);
    });
    add(uses, call, true);
  }
}

void BodyUses::check_shared_variables() const {
  for (const auto& [use, statement, is_conditional] : shared_) {
    const bool is_changed_here =
        std::ranges::any_of(loop_.variables, [&, symbol = use.symbol](const LoopVariable& own) {
          const bool is_same = own.symbol == symbol ||
                               (!symbol->common_place.empty() && own.symbol->common_place == symbol->common_place);
          return is_same && (!own.is_argument() || own.role >= LoopVariable::Role::reduction || !own.writes.empty());
        });
    if (use.access < Access::modified && !is_changed_here && !use.symbol->is_distributed()) continue;
    throw Obstacle{statement->source.where, fmt::format("all iterations would share {} through {}; make it an argument "
                                                        "or a local variable",
                                                        use.symbol->name, use.name)};
  }
}

Access BodyUses::strongest_access(const Symbol& variable) {
  return std::ranges::max(occurrences_[&variable], {}, [](const Occurrence& each) { return each.use.access; })
      .use.access;
}

}  // namespace yoke::dvmh
