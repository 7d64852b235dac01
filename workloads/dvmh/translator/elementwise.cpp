#include "translator/elementwise.hpp"

#include <algorithm>
#include <functional>

#include "frontend/intrinsics.hpp"
#include "syntax/parser.hpp"

namespace yoke::dvmh {
namespace {

bool is_data(const Symbol* symbol) { return symbol != nullptr && symbol->is_data(); }

bool is_scalar_expression(const Expr& expr, Scope& scope) { return element_of(expr, {}, {}, scope).has_value(); }

Expr bound_of(const char* function, const std::string& array, std::size_t dimension) {
  return {Expr::Kind::apply,
          "",
          {name_expr(function), name_expr(array), integer_expr(static_cast<long long>(dimension) + 1)}};
}

Expr grouped(const Expr& expr) { return expr.operands.empty() ? expr : Expr{Expr::Kind::parentheses, "", {expr}}; }

std::optional<Expr> element_of_array(const Expr& expr, const Symbol& array, const std::vector<SectionRange>& ranges,
                                     const std::vector<std::string>& indices, Scope& scope) {
  const std::optional<std::vector<SectionRange>> own = ranges_of(expr, scope);
  if (!own || (!own->empty() && own->size() != ranges.size())) return std::nullopt;
  Expr element{Expr::Kind::apply, "", {name_expr(expr.base_name())}};
  for (std::size_t dimension = 0, next = 0; dimension < array.bounds.size(); ++dimension) {
    if (expr.is_applied_name() && !expr.arguments()[dimension].is(Expr::Kind::range)) {
      element.operands.push_back(expr.arguments()[dimension]);
      continue;
    }
    Expr index = name_expr(indices[next]);
    if (to_text((*own)[next].first) != to_text(ranges[next].first)) {
      index = {Expr::Kind::binary,
               "+",
               {{Expr::Kind::binary, "-", {index, grouped(ranges[next].first)}}, grouped((*own)[next].first)}};
    }
    element.operands.push_back(std::move(index));
    ++next;
  }
  return element;
}

/// Returns whether a literal subscript lies outside a range with literal ends.
bool lies_outside(const Expr& subscript, const Expr& range) {
  const auto number = [](const Expr& expr) {
    return expr.is(Expr::Kind::integer) ? Parser(expr.text).take_number() : std::nullopt;
  };
  if (!number(subscript) || !range.is(Expr::Kind::range)) return false;
  const std::optional<int> first = number(range.operands[0]);
  const std::optional<int> last = number(range.operands[1]);
  return first && last && (number(subscript) < std::min(first, last) || number(subscript) > std::max(first, last));
}

}  // namespace

std::optional<std::vector<SectionRange>> ranges_of(const Expr& expr, Scope& scope) {
  const Symbol* array = expr.is(Expr::Kind::name) || expr.is_applied_name() ? scope.find(expr.base_name()) : nullptr;
  if (!is_data(array) || !array->is_array()) return std::nullopt;
  if (expr.is_applied_name() && expr.arguments().size() != array->bounds.size()) return std::nullopt;
  std::vector<SectionRange> ranges;
  for (std::size_t dimension = 0; dimension < array->bounds.size(); ++dimension) {
    const Expr whole{Expr::Kind::range, "", {{}, {}, {}}};
    const Expr& subscript = expr.is_applied_name() ? expr.arguments()[dimension] : whole;
    if (!subscript.is(Expr::Kind::range)) {
      if (!is_scalar_expression(subscript, scope)) return std::nullopt;
      continue;
    }
    const std::vector<Expr>& ends = subscript.operands;
    if (!ends[2].is_absent()) return std::nullopt;
    ranges.push_back({ends[0].is_absent() ? bound_of("lbound", expr.base_name(), dimension) : ends[0],
                      ends[1].is_absent() ? bound_of("ubound", expr.base_name(), dimension) : ends[1]});
  }
  return ranges;
}

std::optional<Expr> element_of(const Expr& expr, const std::vector<SectionRange>& ranges,
                               const std::vector<std::string>& indices, Scope& scope) {
  using Kind = Expr::Kind;
  if (expr.is(Kind::integer) || expr.is(Kind::real) || expr.is(Kind::logical)) return expr;
  const Symbol* symbol = expr.is(Kind::name) || expr.is_applied_name() ? scope.find(expr.base_name()) : nullptr;
  if (is_data(symbol)) {
    if (symbol->type.base > Type::Base::logical) return std::nullopt;
    return symbol->is_array() ? element_of_array(expr, *symbol, ranges, indices, scope) : expr;
  }
  const Intrinsic intrinsic = symbol && expr.is_applied_name() ? intrinsic_kind(*symbol) : Intrinsic::none;
  if (intrinsic == Intrinsic::inquiry) {
    const bool is_vector =
        expr.base_name() == "shape" || (expr.base_name().ends_with("bound") && expr.arguments().size() == 1);
    return is_vector ? std::nullopt : std::optional(expr);
  }
  const bool is_operation =
      (expr.is(Kind::unary) || expr.is(Kind::binary) || expr.is(Kind::parentheses) || expr.is(Kind::keyword));
  if (!is_operation && intrinsic != Intrinsic::elemental) return std::nullopt;
  Expr element{expr.kind, expr.text};
  for (const Expr& operand : expr.operands) {
    std::optional<Expr> part =
        !is_operation && element.operands.empty() ? operand : element_of(operand, ranges, indices, scope);
    if (!part) return std::nullopt;
    element.operands.push_back(std::move(*part));
  }
  return element;
}

const Expr* first_array_in(const Expr& expr, Scope& scope) {
  if (const auto ranges = ranges_of(expr, scope)) return ranges->empty() ? nullptr : &expr;
  const Symbol* function = expr.is_applied_name() ? scope.find(expr.base_name()) : nullptr;
  if (function && intrinsic_kind(*function) == Intrinsic::inquiry) return nullptr;
  for (const Expr& operand : expr.operands) {
    if (const Expr* array = first_array_in(operand, scope)) return array;
  }
  return nullptr;
}

bool is_free_of_overlap(const Expr& left, const Expr& right, Scope& scope) {
  // Sections with the same ranges are either the same, or have no element in common.
  const auto ranges_in = [](const Expr& subscript) {
    return subscript.is(Expr::Kind::range) ? to_text(subscript) : "";
  };
  const auto reads_left = [&](const Expr& subscript) { return mentions(subscript, left.base_name()); };
  if (const Symbol* symbol = right.base_name().empty() ? nullptr : scope.find(right.base_name())) {
    const Symbol* written = scope.find(left.base_name());
    if (symbol == written) {
      const bool is_apart = !std::ranges::equal(right.arguments(), left.arguments(), std::not_fn(lies_outside)) &&
                            right.arguments().size() == left.arguments().size();
      return (is_apart || std::ranges::equal(left.arguments(), right.arguments(), {}, ranges_in, ranges_in)) &&
             std::ranges::none_of(right.arguments(), reads_left);
    }
    if (symbol->is_array() && (symbol->is_aliased || symbol->is_pointer || written->is_pointer)) return false;
  }
  return std::ranges::all_of(right.operands,
                             [&](const Expr& operand) { return is_free_of_overlap(left, operand, scope); });
}

}  // namespace yoke::dvmh
