#include "translator/reductions.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace yoke::dvmh {
namespace {

bool is_arithmetic(const ReductionClause& clause) { return clause.operation == "sum" || clause.operation == "product"; }

/// Returns whether `expr` is `variable` with other terms added to it, or for a product with other factors.
bool accumulates(const Expr& expr, const Expr& variable, bool multiplies) {
  if (expr.is(Expr::Kind::parentheses) && expr.operands.size() == 1)
    return accumulates(expr.operands[0], variable, multiplies);
  if (!expr.is(Expr::Kind::binary)) return to_text(expr) == to_text(variable);
  const auto has_it_in = [&](std::size_t side) {
    return accumulates(expr.operands[side], variable, multiplies) &&
           !mentions(expr.operands[1 - side], variable.base_name());
  };
  if (expr.text == (multiplies ? "*" : "+")) return has_it_in(0) || has_it_in(1);
  return expr.text == (multiplies ? "/" : "-") && has_it_in(0);
}

bool replaces_ties(const Expr& expr, const std::string& name) {
  if (expr.is(Expr::Kind::binary) && (expr.text == ">=" || expr.text == "<=" || expr.text == "=="))
    return mentions(expr, name);
  return std::ranges::any_of(expr.operands, [&](const Expr& operand) { return replaces_ties(operand, name); });
}

}  // namespace

bool suits(const ReductionClause& clause, const Symbol& variable) {
  const Type::Base base = variable.type.base;
  if (variable.is_distributed() || (variable.is_array() && !clause.location.empty())) return false;
  if (clause.operation == "and" || clause.operation == "or" || clause.operation.ends_with("eqv"))
    return base == Type::Base::logical;
  return base == Type::Base::integer || base == Type::Base::real ||
         (is_arithmetic(clause) && base == Type::Base::complex);
}

void check_updates(const ReductionClause& clause, const std::vector<Occurrence>& occurrences) {
  for (const auto& [use, statement, is_conditional] : occurrences) {
    const std::vector<Expr>& sides = statement->operands;
    const bool assigns = statement->is(Statement::Kind::assignment);
    if (assigns && sides[0].base_name() == use.name) {
      if (!is_arithmetic(clause) || accumulates(sides[1], sides[0], clause.operation == "product")) continue;
      throw Obstacle(statement->source.where,
                     fmt::format("this assignment to {} is no {}", use.name, clause.operation));
    }
    // A condition may compare with an extremum so far.
    if (use.access != Access::read || !use.reference || (!assigns && !is_arithmetic(clause))) continue;
    throw Obstacle(statement->source.where, fmt::format("it needs the value that {} has so far", use.name));
  }
}

bool takes_last_of_ties(const ReductionClause& clause, std::span<const Statement> body) {
  return std::ranges::any_of(body, [&](const Statement& statement) {
    return !statement.operands.empty() && replaces_ties(statement.operands[0], clause.variable);
  });
}

}  // namespace yoke::dvmh
