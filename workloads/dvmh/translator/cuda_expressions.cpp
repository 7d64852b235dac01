#include "translator/cuda_expressions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "frontend/intrinsics.hpp"
#include "syntax/parser.hpp"
#include "translator/elementwise.hpp"

namespace yoke::dvmh {
namespace {

/// Returns the C++ function of each intrinsic that needs no more than another name.
std::map<std::string, std::string> function_table() {
  std::map<std::string, std::string> table;
  // After a colon come the other names of a function.
  const auto add = [&](const std::string& space, const char* entries) {
    std::istringstream words(entries);
    for (std::string entry; words >> entry;) {
      std::istringstream names(entry);
      for (std::string name; std::getline(names, name, ':');) table[name] = space + entry.substr(0, entry.find(':'));
    }
  };
  add("std::",
      "sqrt:dsqrt exp:dexp log:alog:dlog log10:alog10:dlog10 sin:dsin cos:dcos tan:dtan asin:dasin acos:dacos "
      "atan:datan "
      "atan2:datan2 sinh:dsinh cosh:dcosh tanh:dtanh asinh acosh atanh erf erfc hypot isnan trunc:aint:dint "
      "round:anint:dnint tgamma:gamma lgamma:log_gamma");
  add("fortran::",
      "abs:iabs:dabs:cabs max:max0:amax1:dmax1 min:min0:amin1:dmin1 mod:amod:dmod modulo sign:isign:dsign "
      "dim:idim:ddim "
      "merge huge tiny epsilon iand ior ieor bit_not:not ishft:shiftl shiftr btest aimag:dimag conjg:dconjg");
  return table;
}

}  // namespace

bool is_passed_by_reference(const Symbol& dummy, Effects& effects) {
  const ProcedureEffects* own = effects.of(*dummy.scope);
  if (dummy.is_by_value || !own) return false;
  const auto use = own->variables.find(&dummy);
  return use != own->variables.end() && use->second >= Access::passed;
}

std::string CudaExpressions::type_name(Type::Base base, std::optional<std::int64_t> kind,
                                       const std::string& subject) const {
  const bool is_whole = base == Type::Base::integer || base == Type::Base::logical;
  if (is_whole && (kind == 1 || kind == 2 || kind == 4 || kind == 8)) return fmt::format("std::int{}_t", 8 * *kind);
  if ((base != Type::Base::real && base != Type::Base::complex) || (kind != 4 && kind != 8)) {
    refuse(fmt::format("{} is no number or logical of up to 64 bits", subject));
  }
  const std::string real = kind == 4 ? "float" : "double";
  return base == Type::Base::real ? real : fmt::format("fortran::Complex<{}>", real);
}

std::string CudaExpressions::type_of(const Symbol& symbol) {
  return type_name(symbol.type.base, analyses_.constants.kind_of(symbol), symbol.name);
}

std::string CudaExpressions::scalars(std::span<const Expr> list) {
  std::vector<std::string> texts;
  for (const Expr& item : list) texts.push_back(scalar(item));
  return fmt::to_string(fmt::join(texts, ", "));
}

std::string CudaExpressions::scalar(const Expr& expr) {
  switch (expr.kind) {
    case Expr::Kind::integer:
    case Expr::Kind::real: return literal(expr);
    case Expr::Kind::logical: return expr.text == ".true." ? "true" : "false";
    case Expr::Kind::parentheses:
      return fmt::format("{}({})", expr.operands.size() == 2 ? "fortran::complex_constant" : "",
                         scalars(expr.operands));
    case Expr::Kind::unary:
    case Expr::Kind::binary: return operation(expr);
    default: return designator(expr);
  }
}

std::string CudaExpressions::literal(const Expr& expr) {
  const bool is_integer = expr.is(Expr::Kind::integer);
  const std::string type = type_name(is_integer ? Type::Base::integer : Type::Base::real,
                                     analyses_.constants.kind_of(expr, scope_), expr.text);
  std::string digits = expr.text.substr(0, expr.text.find('_'));
  if (!is_integer) {
    std::ranges::replace(digits, 'd', 'e');
    return type == "float" ? digits + "F" : digits;
  }
  if (!is_digit(digits[0])) refuse(fmt::format("{} is not a decimal constant", expr.text));
  digits.erase(0, std::min(digits.find_first_not_of('0'), digits.size() - 1));
  return type == "std::int32_t" ? digits : fmt::format("{}{{{}}}", type, digits);
}

bool CudaExpressions::has_complex(const Expr& expr) const {
  const std::string& name = expr.base_name();
  const Symbol* symbol = name.empty() ? nullptr : scope_.find(name);
  if (symbol && intrinsic_kind(*symbol) == Intrinsic::none) return symbol->type.base == Type::Base::complex;
  if (name == "abs" || name == "real" || name == "dble" || name == "aimag") return false;
  return name.ends_with("cmplx") || (expr.is(Expr::Kind::parentheses) && expr.operands.size() == 2) ||
         std::ranges::any_of(expr.operands, [&](const Expr& operand) { return has_complex(operand); });
}

std::string CudaExpressions::operation(const Expr& expr) {
  const std::string& symbol = expr.text;
  const std::string right = scalar(expr.operands.back());
  if (expr.is(Expr::Kind::unary) && symbol.size() == 1) return symbol == "-" ? "-" + right : right;
  if (symbol == ".not.") return fmt::format("!({})", right);
  if (expr.is(Expr::Kind::unary)) refuse(fmt::format("it uses the operator {}", symbol));
  const std::string left = scalar(expr.operands[0]);
  if (symbol == "**") {
    if (has_complex(expr) && !analyses_.constants.value_of(expr.operands[1], scope_)) refuse("it has a complex power");
    return fmt::format("fortran::power({}, {})", left, right);
  }
  if (symbol.ends_with("eqv.")) return fmt::format("(!({}) {} !({}))", left, symbol == ".eqv." ? "==" : "!=", right);
  if (symbol == "//" || (symbol[0] == '.' && symbol != ".and." && symbol != ".or."))
    refuse(fmt::format("it uses the operator {}", symbol));
  return fmt::format("{} {} {}", left,
                     symbol == ".and."  ? "&&"
                     : symbol == ".or." ? "||"
                     : symbol == "/="   ? "!="
                                        : symbol,
                     right);
}

std::string CudaExpressions::designator(const Expr& expr) {
  if (!expr.is(Expr::Kind::name) && !expr.is_applied_name())
    refuse(fmt::format("{} has no translation for GPUs", to_text(expr)));
  const Symbol* symbol = scope_.find(expr.base_name());
  if (!symbol || intrinsic_kind(*symbol) != Intrinsic::none) return intrinsic(expr);
  if (!symbol->is_data()) return call(expr);
  const std::string name = names_.data_name(*symbol);
  if (expr.arguments().size() != symbol->bounds.size())
    refuse(fmt::format("it uses all of {} in an expression that is not elemental", symbol->name));
  return symbol->is_array() ? fmt::format("{}({})", name, scalars(expr.arguments())) : name;
}

std::optional<std::string> CudaExpressions::conversion(const Expr& expr) {
  using Base = Type::Base;
  struct Conversion {
    const char* function;
    Base base;
    bool is_double = false;
  };
  static const std::map<std::string, Conversion> conversions{
      {"int", {"convert", Base::integer}},     {"ifix", {"convert", Base::integer}},
      {"idint", {"convert", Base::integer}},   {"nint", {"nint", Base::integer}},
      {"idnint", {"nint", Base::integer}},     {"floor", {"floor", Base::integer}},
      {"ceiling", {"ceiling", Base::integer}}, {"real", {"real", Base::real}},
      {"float", {"convert", Base::real}},      {"sngl", {"convert", Base::real}},
      {"dble", {"convert", Base::real, true}}, {"dfloat", {"convert", Base::real, true}},
      {"cmplx", {"cmplx", Base::real}},        {"dcmplx", {"cmplx", Base::real, true}}};
  const auto known = conversions.find(expr.base_name());
  if (known == conversions.end()) return std::nullopt;
  const DefaultKinds& defaults = analyses_.constants.defaults();
  std::string function = known->second.function;
  std::optional<std::int64_t> kind = known->second.base == Base::integer ? defaults.integer
                                     : known->second.is_double           ? defaults.double_precision
                                                                         : defaults.real;
  std::span<const Expr> arguments = expr.arguments();
  if (arguments.size() > (function == "cmplx" ? 2 : 1) ||
      (arguments.size() > 1 && arguments.back().is(Expr::Kind::keyword) && arguments.back().text == "kind")) {
    kind = analyses_.constants.value_of(arguments.back().without_keyword(), scope_);
    arguments = arguments.first(arguments.size() - 1);
    if (function == "real") function = "convert";
  }
  return fmt::format("fortran::{}<{}>({})", function, type_name(known->second.base, kind, to_text(expr)),
                     scalars(arguments));
}

std::string CudaExpressions::intrinsic(const Expr& expr) {
  static const std::map<std::string, std::string> functions = function_table();
  const std::string& name = expr.base_name();
  const std::span<const Expr> arguments = expr.arguments();
  if (arguments.empty()) refuse(fmt::format("{} has no translation for GPUs", name));
  if (name == "kind") {
    if (const auto kind = analyses_.constants.value_of(expr, scope_)) return std::to_string(*kind);
  }
  if (const std::optional<std::string> converted = conversion(expr)) return *converted;
  const Symbol* array = arguments[0].is(Expr::Kind::name) ? scope_.find(arguments[0].text) : nullptr;
  const bool asks_bounds =
      ((name == "lbound" || name == "ubound") && arguments.size() == 2) || (name == "size" && arguments.size() <= 2);
  if (asks_bounds && array && array->is_array())
    return fmt::format("{}.{}({})", names_.data_name(*array), name, scalars(arguments.subspan(1)));
  if (((name == "sum" || name == "maxval" || name == "minval" || name == "product") && arguments.size() == 1) ||
      (name == "dot_product" && !has_complex(expr))) {
    return array_reduction(expr);
  }
  const auto function = functions.find(name);
  if (function == functions.end() ||
      (function->second.starts_with("std::") &&
       (has_complex(expr) || (arguments.size() > 1 && name.find("tan2") == std::string::npos && name != "hypot")))) {
    refuse(fmt::format("this use of {} has no translation for GPUs", name));
  }
  return fmt::format("{}({})", function->second, scalars(arguments));
}

std::string CudaExpressions::for_elements(const Expr& shape, std::span<const Expr> operands,
                                          const std::function<std::string(std::span<const std::string>)>& body) {
  const Expr* array = first_array_in(shape, scope_);
  if (!array) refuse(fmt::format("{} has no translation for GPUs", to_text(shape)));
  const std::vector<SectionRange> ranges = *ranges_of(*array, scope_);
  Scope inner{.kind = Scope::Kind::block, .parent = &scope_};
  std::vector<std::string> indices;
  std::string loops;
  for (const auto& [first, last] : ranges) {
    Symbol& index = inner.declare(indices.emplace_back(fmt::format("dvmh_e{}", indices.size() + 1)));
    index.type = {Type::Base::integer};
    loops = fmt::format("for (int {0} = {1}; {0} <= {2}; ++{0}) {3}", index.name, scalar(first), scalar(last), loops);
  }
  std::vector<std::string> elements;
  for (const Expr& operand : operands) {
    const std::optional<Expr> element = element_of(operand, ranges, indices, scope_);
    if (!element) refuse(fmt::format("{} is not elemental, or has sections with strides", to_text(operand)));
    elements.push_back(CudaExpressions(inner, where_, names_, analyses_).scalar(*element));
  }
  return loops + body(elements);
}

std::string CudaExpressions::array_reduction(const Expr& expr) {
  const std::string& name = expr.base_name();
  std::string type;
  const std::string loops =
      for_elements(expr.arguments()[0], expr.arguments(), [&](std::span<const std::string> elements) {
        const std::string term = fmt::format("({})", fmt::join(elements, ") * ("));
        type = fmt::format(
            "const int dvmh_e1 = 0, dvmh_e2 = 0, dvmh_e3 = 0, dvmh_e4 = 0, dvmh_e5 = 0, dvmh_e6 = 0, dvmh_e7 = 0; "
            "std::decay_t<decltype({})>",
            term);
        return name.ends_with("val") ? fmt::format("result = fortran::{}(result, {});", name.substr(0, 3), term)
                                     : fmt::format("result = result {} {};", name == "product" ? "*" : "+", term);
      });
  const char* start = name == "maxval"    ? "-fortran::huge(result)"
                      : name == "minval"  ? "fortran::huge(result)"
                      : name == "product" ? "1"
                                          : "0";
  return fmt::format("[&] {{ {} result{{}}; result = {}; {} return result; }}()", type, start, loops);
}

std::string CudaExpressions::assignment(const Expr& left, const Expr& right) {
  const std::optional<std::vector<SectionRange>> ranges = ranges_of(left, scope_);
  if (!ranges || ranges->empty()) return fmt::format("{} = {};", scalar(left), scalar(right));
  if (!is_free_of_overlap(left, right, scope_))
    refuse(fmt::format("the two sides of the assignment to {} may overlap", to_text(left)));
  return for_elements(left, std::array{left, right},
                      [](std::span<const std::string> sides) { return fmt::format("{} = {};", sides[0], sides[1]); });
}

std::string CudaExpressions::array_argument(const Expr& actual, const Symbol& dummy) {
  const Symbol* array =
      actual.is(Expr::Kind::name) || actual.is_applied_name() ? scope_.find(actual.base_name()) : nullptr;
  if (array == nullptr || !array->is_data() || !array->is_array() || type_of(*array) != type_of(dummy)) {
    refuse(fmt::format("it passes {} for the array {}", to_text(actual), dummy.name));
  }
  const std::string name = names_.data_name(*array);
  if (actual.is(Expr::Kind::name)) return name + ".data";
  std::vector<std::string> first;
  bool is_whole_so_far = true;
  for (const Expr& subscript : actual.arguments()) {
    const bool is_range = subscript.is(Expr::Kind::range);
    if (is_range && (!is_whole_so_far || !subscript.operands[2].is_absent()))
      refuse(fmt::format("{} may not be contiguous", to_text(actual)));
    const Expr& start = is_range ? subscript.operands[0] : subscript;
    first.push_back(start.is_absent() ? fmt::format("{}.lbound({})", name, first.size() + 1) : scalar(start));
    is_whole_so_far = is_whole_so_far && start.is_absent() && subscript.operands[1].is_absent();
  }
  return fmt::format("&{}({})", name, fmt::join(first, ", "));
}

std::string CudaExpressions::call(const Expr& expr) {
  const Symbol* callee = &expr.first_part() == &expr ? scope_.find(expr.base_name()) : nullptr;
  if (!callee) refuse("it calls a bound procedure");
  const std::string name = names_.procedure_name(*callee);
  Scope* definition = analyses_.effects.definition_of(*callee);
  if (!definition) return fmt::format("{}({})", name, scalars(expr.arguments()));
  if (expr.arguments().size() != definition->dummies.size())
    refuse(fmt::format("it leaves out arguments of {}", callee->name));
  std::vector<std::string> texts;
  for (const Expr& actual : expr.arguments()) {
    const Symbol& dummy = definition->symbols.at(definition->dummies[texts.size()]);
    if (actual.is(Expr::Kind::keyword) && actual.text != dummy.name)
      refuse(fmt::format("it passes the arguments of {} out of their order", callee->name));
    const Expr& value = actual.without_keyword();
    texts.push_back(dummy.is_array() ? array_argument(value, dummy) : scalar(value));
    if (dummy.is_array() || !is_passed_by_reference(dummy, analyses_.effects)) continue;
    const Symbol* variable = value.base_name().empty() ? nullptr : scope_.find(value.base_name());
    if (variable == nullptr || !variable->is(Symbol::Kind::variable) || type_of(*variable) != type_of(dummy)) {
      refuse(fmt::format("it passes {} for {}, which {} assigns", to_text(value), dummy.name, callee->name));
    }
  }
  return fmt::format("{}({})", name, fmt::join(texts, ", "));
}

}  // namespace yoke::dvmh
