#include "syntax/expression.hpp"

#include <algorithm>

namespace yoke::dvmh {

const Expr& Expr::first_part() const {
  const bool has_base = kind == Kind::component || (kind == Kind::apply && !is_applied_name());
  return has_base ? operands[0].first_part() : *this;
}

const std::string& Expr::base_name() const {
  static const std::string none;
  const Expr& part = first_part();
  return part.is(Kind::name) ? part.text : part.is_applied_name() ? part.operands[0].text : none;
}

Expr name_expr(std::string name) { return {Expr::Kind::name, std::move(name)}; }

Expr integer_expr(long long value) {
  const std::string digits = std::to_string(value);
  if (value >= 0) return {Expr::Kind::integer, digits};
  return {Expr::Kind::parentheses, "", {{Expr::Kind::unary, "-", {{Expr::Kind::integer, digits.substr(1)}}}}};
}

std::string to_text(const Expr& expr) {
  using Kind = Expr::Kind;
  const std::vector<Expr>& operands = expr.operands;
  switch (expr.kind) {
    case Kind::apply: return to_text(operands[0]) + "(" + to_text(expr.arguments()) + ")";
    case Kind::component: return to_text(operands[0]) + "%" + expr.text;
    case Kind::unary: return expr.text + (expr.text.size() > 1 ? " " : "") + to_text(operands[0]);
    case Kind::binary: return to_text(operands[0]) + " " + expr.text + " " + to_text(operands[1]);
    case Kind::range:
      return to_text(operands[0]) + ":" + to_text(operands[1]) +
             (operands[2].is_absent() ? "" : ":" + to_text(operands[2]));
    case Kind::keyword: return expr.text + "=" + to_text(operands[0]);
    case Kind::parentheses: return "(" + to_text(operands) + ")";
    case Kind::constructor: return "[" + expr.text + (expr.text.empty() ? "" : " :: ") + to_text(operands) + "]";
    case Kind::implied_do: {
      const std::span<const Expr> range = operands[0].operands;
      return "(" + to_text(std::span(operands).subspan(1)) + ", " + expr.text + " = " +
             to_text(range.first(range[2].is_absent() ? 2 : 3)) + ")";
    }
    default: return expr.text;
  }
}

std::string to_text(std::span<const Expr> list) {
  std::string text;
  for (const Expr& expr : list) text += (&expr == list.data() ? "" : ", ") + to_text(expr);
  return text;
}

bool mentions(const Expr& expr, std::string_view name) {
  if (expr.is(Expr::Kind::name)) return expr.text == name;
  return std::ranges::any_of(expr.operands, [&](const Expr& operand) { return mentions(operand, name); });
}

}  // namespace yoke::dvmh
