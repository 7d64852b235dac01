#include "frontend/constants.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "syntax/parser.hpp"

namespace yoke::dvmh {
namespace {

using Number = std::optional<std::int64_t>;

/// A double holds every value up to this one, so the arithmetic here can use doubles and never overflow.
constexpr double largest_constant = 0x1p52;

double real_result(const std::string& operation, double left, double right) {
  if (operation == "+") return left + right;
  if (operation == "-") return left - right;
  if (operation == "*") return left * right;
  if (operation == "/") return left / right;
  if (operation == "**") return std::pow(left, right);
  if (operation == "mod") return std::fmod(left, right);
  if (operation == "max") return std::max(left, right);
  return operation == "min" ? std::min(left, right) : std::numeric_limits<double>::infinity();
}

Number operate(const std::string& operation, Number left, Number right) {
  if (!left || !right) return {};
  const double result = real_result(operation, static_cast<double>(*left), static_cast<double>(*right));
  return std::fabs(result) <= largest_constant ? Number(static_cast<std::int64_t>(result)) : std::nullopt;
}

/// Counts the evaluations under way, since declarations may refer to each other in a circle.
struct Descent {
  explicit Descent(unsigned& counter) : depth(++counter) {}
  ~Descent() { --depth; }
  bool is_too_deep() const { return depth > 400; }

  unsigned& depth;
};

}  // namespace

Number Constants::value_of(const Symbol* constant) {
  if (!constant || !constant->is(Symbol::Kind::constant) || constant->type.base != Type::Base::integer) return {};
  const auto [known, is_new] = values_.try_emplace(constant);
  if (is_new && !constant->is_array()) known->second = value_of(constant->value, *constant->scope);
  return known->second;
}

Number Constants::value_of(const Expr& expr, Scope& scope) {
  if (const Descent descent(depth_); !descent.is_too_deep()) {
    const auto operand = [&](std::size_t at) { return value_of(expr.operands[at], scope); };
    std::int64_t literal = 0;
    switch (expr.kind) {
      case Expr::Kind::integer:
        if (std::from_chars(expr.text.data(), expr.text.data() + expr.text.size(), literal).ec != std::errc())
          return {};
        return operate("+", Number(0), Number(literal));
      case Expr::Kind::name: return value_of(scope.find(expr.text));
      case Expr::Kind::parentheses: return expr.operands.size() == 1 ? operand(0) : std::nullopt;
      case Expr::Kind::unary: return operate(expr.text, Number(0), operand(0));
      case Expr::Kind::binary: return operate(expr.text, operand(0), operand(1));
      case Expr::Kind::apply: return value_of_call(expr, scope);
      default: break;
    }
  }
  return {};
}

Number Constants::selected_real_kind(const Expr& call, Scope& scope) {
  std::int64_t kind = 4;
  for (const Expr& argument : call.arguments()) {
    const bool is_range =
        argument.is(Expr::Kind::keyword) ? argument.text == "r" : &argument != call.arguments().data();
    const Number wanted = value_of(argument.without_keyword(), scope);
    if (!wanted || *wanted > (is_range ? 307 : 15)) return {};  // wider kinds differ between processors
    if (*wanted > (is_range ? 37 : 6)) kind = 8;
  }
  return kind;
}

Number Constants::value_of_call(const Expr& call, Scope& scope) {
  const std::string& name = call.base_name();
  const Symbol* symbol = scope.find(name);
  if (call.arguments().empty() || (symbol != nullptr && symbol->is_array())) return {};
  if (name == "kind") return kind_of(call.arguments()[0], scope);
  if (name == "selected_real_kind") return selected_real_kind(call, scope);
  Number result = value_of(call.arguments()[0].without_keyword(), scope);
  for (const auto& [digits, kind] : {std::pair{2, 1}, {4, 2}, {9, 4}, {18, 8}}) {
    if (name == "selected_int_kind" && result && *result <= digits) return kind;
  }
  for (const Expr& argument : call.arguments().subspan(1)) result = operate(name, result, value_of(argument, scope));
  return call.arguments().size() > 1 ? result : std::nullopt;
}

Number Constants::kind_of(const Symbol& symbol) {
  const Type& type = symbol.type;
  if (!type.kind.is_absent()) return value_of(type.kind, *symbol.scope);
  if (type.base == Type::Base::integer || type.base == Type::Base::logical) return defaults_.integer;
  if (type.base == Type::Base::character) return 1;
  if (type.base != Type::Base::real && type.base != Type::Base::complex) return {};
  return type.is_double ? defaults_.double_precision : defaults_.real;
}

Number Constants::kind_of(const Expr& expr, Scope& scope) {
  if (expr.is(Expr::Kind::name) || expr.is_applied_name()) {
    const Symbol* symbol = scope.find(expr.base_name());
    return symbol && !symbol->is(Symbol::Kind::procedure) ? kind_of(*symbol) : std::nullopt;
  }
  if (!expr.is(Expr::Kind::integer) && !expr.is(Expr::Kind::real)) return {};
  if (const std::size_t mark = expr.text.find('_'); mark != std::string::npos) {
    const std::string kind = expr.text.substr(mark + 1);
    return value_of({!kind.empty() && is_digit(kind[0]) ? Expr::Kind::integer : Expr::Kind::name, kind}, scope);
  }
  if (expr.is(Expr::Kind::integer)) return defaults_.integer;
  if (expr.text.find('q') != std::string::npos) return 16;
  return expr.text.find('d') == std::string::npos ? defaults_.real : defaults_.double_precision;
}

std::optional<Bounds> Constants::bounds_of(const Symbol& array, std::size_t dimension) {
  const Expr& declared = array.bounds[dimension];
  const bool is_range = declared.is(Expr::Kind::range);
  const Number lower = is_range ? value_of(declared.operands[0], *array.scope) : 1;
  const Number upper = value_of(is_range ? declared.operands[1] : declared, *array.scope);
  return lower && upper ? std::optional(Bounds{*lower, *upper}) : std::nullopt;
}

bool Constants::has_constant_bounds(const Symbol& array) {
  for (std::size_t dimension = 0; dimension < array.bounds.size(); ++dimension) {
    if (!bounds_of(array, dimension)) return false;
  }
  return true;
}

}  // namespace yoke::dvmh
