#include "frontend/names.hpp"

#include <algorithm>

namespace yoke::dvmh {
namespace {

void resolve(const std::string& name, Scope& scope, bool is_called) {
  Symbol* symbol = scope.find(name);
  if (!symbol) {
    symbol = &scope.unit().declare(name);
    const bool has_foreign_prefix = scope.foreign_prefixes.contains(name.substr(0, name.find('_') + 1));
    if (!has_foreign_prefix) symbol->type = scope.implicit_type(name);
    if (has_foreign_prefix || scope.has_foreign_names() || (!is_called && symbol->type.base == Type::Base::unknown)) {
      symbol->kind = Symbol::Kind::foreign;
    }
  }
  if (is_called && symbol->is(Symbol::Kind::variable) && !symbol->is_array()) symbol->kind = Symbol::Kind::procedure;
}

void resolve_in(const Expr& expr, Scope& scope) {
  if (expr.is(Expr::Kind::name) || expr.is(Expr::Kind::implied_do)) resolve(expr.text, scope, false);
  if (expr.is_applied_name()) {
    const auto is_range = [](const Expr& argument) { return argument.is(Expr::Kind::range); };
    resolve(expr.base_name(), scope, std::ranges::none_of(expr.arguments(), is_range));
  }
  for (const Expr& operand : expr.operands) resolve_in(operand, scope);
}

}  // namespace

void resolve_names(Scope& unit) {
  if (unit.kind == Scope::Kind::block) return;
  for (const auto& [name, symbol] : unit.symbols) {
    if (!symbol.is(Symbol::Kind::statement_function)) continue;
    for (const Expr& operand : unit.file->statements[symbol.definition->first].operands) resolve_in(operand, unit);
  }
  for (const Statement& statement : unit.body()) {
    const bool calls_name = statement.is(Statement::Kind::call) && statement.operands[0].is(Expr::Kind::name);
    if (calls_name) resolve(statement.operands[0].text, *statement.scope, true);
    for (const Expr& operand : statement.operands) resolve_in(operand, *statement.scope);
    if (!statement.is(Directive::Kind::remapping)) continue;
    for (const Subject& subject : statement.directive->subjects) {
      if (Symbol* symbol = statement.scope->find_mapped(subject.name)) symbol->is_remapped = true;
    }
  }
}

}  // namespace yoke::dvmh
