#include "translator/reductions.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace yoke::dvmh {
namespace {

bool is_arithmetic(const ReductionClause& clause) { return clause.operation == "sum" || clause.operation == "product"; }

/// Returns the operator or the functions that combine two values of a reduction, each between blanks.
std::string_view combiners_of(const ReductionClause& clause) {
  static const std::map<std::string, std::string_view> table{
      {"sum", " + - "},   {"product", " * / "}, {"max", " max max0 amax1 dmax1 "}, {"min", " min min0 amin1 dmin1 "},
      {"and", " .and. "}, {"or", " .or. "},     {"eqv", " .eqv. .neqv. "},         {"neq", " .eqv. .neqv. "}};
  return table.at(is_arithmetic(clause) ? clause.operation : clause.operation.substr(0, 3));
}

/// Returns whether `expr` is `variable`, combined with other values as the reduction says.
bool accumulates(const Expr& expr, const Expr& variable, const ReductionClause& clause) {
  if (to_text(expr) == to_text(variable)) return true;
  const bool keeps_operand =
      expr.is(Expr::Kind::parentheses) || (expr.text == ".not." && clause.operation.ends_with("eqv"));
  if (keeps_operand && expr.operands.size() == 1) return accumulates(expr.operands[0], variable, clause);
  const std::string& combiner = expr.is(Expr::Kind::binary) ? expr.text : expr.base_name();
  if (combiners_of(clause).find(" " + combiner + " ") == std::string_view::npos) return false;
  const std::span<const Expr> operands = expr.is(Expr::Kind::binary) ? expr.operands : expr.arguments();
  const auto has_it = [&](const Expr& operand) { return mentions(operand, variable.base_name()); };
  const auto own = std::ranges::find_if(operands, has_it);
  return std::ranges::count_if(operands, has_it) == 1 && accumulates(*own, variable, clause) &&
         (own == operands.begin() || (combiner != "-" && combiner != "/"));
}

/// Returns whether a reduction may replace its variable with `value`, under a condition that compares the two.
bool may_replace(const Expr& value, const ReductionClause& clause) {
  if (clause.operation == "and" || clause.operation == "or")
    return to_text(value) == (clause.operation == "or" ? ".true." : ".false.");
  return clause.operation.starts_with('m') && !mentions(value, clause.variable);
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
      if (accumulates(sides[1], sides[0], clause) ||
          ((is_conditional || !clause.operation.starts_with('m')) && may_replace(sides[1], clause)))
        continue;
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
