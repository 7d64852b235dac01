#include "frontend/declarations.hpp"

#include <algorithm>

namespace yoke::dvmh {
namespace {

Expr length_after_star(Parser& parser) {
  if (const std::optional<int> length = parser.take_number()) return integer_expr(*length);
  std::vector<Expr> length = parser.arguments();
  if (length.size() != 1) parser.fail("a length");
  return std::move(length[0]);
}

void take_parameters(Parser& parser, Type& type) {
  const bool is_text = type.base == Type::Base::character;
  if (parser.take("*")) {
    const std::optional<int> bytes = is_text ? std::nullopt : parser.take_number();
    if (bytes) type.kind = integer_expr(type.base == Type::Base::complex ? *bytes / 2 : *bytes);
    if (!bytes) type.length = length_after_star(parser);
  } else if (parser.peek() == '(') {
    for (const Expr& given : parser.arguments()) {
      const bool is_length = given.is(Expr::Kind::keyword) ? given.text == "len" : is_text && type.length.is_absent();
      (is_length ? type.length : type.kind) = given.without_keyword();
    }
  }
}

/// Applies the attribute that comes next to `symbol`, and returns whether there was one.
bool take_attribute(Parser& parser, Symbol& symbol) {
  static constexpr std::array<std::pair<std::string_view, bool Symbol::*>, 9> flags{{
      {"allocatable", &Symbol::is_allocatable},
      {"pointer", &Symbol::is_pointer},
      {"target", &Symbol::is_target},
      {"optional", &Symbol::is_optional},
      {"save", &Symbol::is_saved},
      {"external", &Symbol::is_external},
      {"intent(in)", &Symbol::is_input},
      {"intent(out)", &Symbol::is_output},
      {"value", &Symbol::is_by_value},
  }};
  for (const auto& [word, flag] : flags) {
    if (!parser.take(word)) continue;
    symbol.*flag = true;
    return true;
  }
  if (parser.sees("public") || parser.sees("private")) {
    symbol.is_private = !parser.take("public") && parser.take("private");
  } else if (parser.take("intrinsic")) {
    symbol.kind = Symbol::Kind::procedure;
  } else if (parser.take("dimension")) {
    if (parser.peek() == '(') symbol.bounds = parser.arguments();
  } else if (parser.sees("bind(") || parser.sees("intent(")) {
    parser.designator();
  } else {
    return parser.take("contiguous") || parser.take("volatile") || parser.take("asynchronous") ||
           parser.take("protected");
  }
  return true;
}

void merge_attributes(const Symbol& from, Symbol& into) {
  for (const auto flag :
       {&Symbol::is_allocatable, &Symbol::is_pointer, &Symbol::is_target, &Symbol::is_optional, &Symbol::is_saved,
        &Symbol::is_external, &Symbol::is_input, &Symbol::is_output, &Symbol::is_by_value}) {
    into.*flag = into.*flag || from.*flag;
  }
  into.is_input = into.is_input || into.is_by_value;
  if (from.is_private) into.is_private = from.is_private;
  if (from.is_array()) into.bounds = from.bounds;
  if (from.type.base != Type::Base::unknown) into.type = from.type;
  if (!from.is(Symbol::Kind::variable)) into.kind = from.kind;
  if (into.is_external) into.kind = Symbol::Kind::procedure;
}

/// Skips from a slash to the next one, over a block's name or initial values.
void skip_slashes(Parser& parser) {
  parser.expect("/");
  while (!parser.take("/")) parser.skip_brackets();
}

/// Parses a list of names with their bounds and initial values, and gives each the attributes of `common`.
void parse_entities(Parser& parser, const Symbol& common, Scope& scope) {
  parser.take("::");
  do {
    if (parser.peek() == '/') {
      skip_slashes(parser);
      continue;
    }
    Symbol& symbol = scope.declare(parser.name());
    merge_attributes(common, symbol);
    if (symbol.name == "operator" || symbol.name == "assignment") {
      if (common.is_private && common.type.base == Type::Base::unknown) parser.skip_brackets();
    }
    if (parser.peek() == '(') symbol.bounds = parser.arguments();
    if (parser.take("*")) symbol.type.length = length_after_star(parser);
    symbol.is_saved = symbol.is_saved || parser.peek() == '=' || parser.peek() == '/';
    if (parser.take("=>") || parser.take("=")) symbol.value = parser.expression();
    if (parser.peek() == '/') skip_slashes(parser);
  } while (parser.take(","));
  parser.expect_end();
}

void parse_typed(Parser& parser, Symbol common, Scope& scope) {
  const bool has_attributes = parser.has_outside_brackets("::");
  while (parser.take(",") && has_attributes) {
    if (parser.take("parameter")) {
      common.kind = Symbol::Kind::constant;
    } else if (!take_attribute(parser, common)) {
      parser.fail("an attribute");
    }
  }
  parse_entities(parser, common, scope);
}

void parse_implicit(Parser& parser, Scope& scope) {
  if (parser.take("none")) return scope.implicit_types.fill(Type{});
  do {
    // The letters are in the last parentheses, and any before them belong to the type.
    Parser item = parser;
    std::size_t letters_begin = item.position();
    while (!item.at_end() && item.peek() != ',') {
      letters_begin = item.position();
      item.skip_brackets();
    }
    const std::size_t type_length = letters_begin - parser.position();
    Parser type_text(parser.rest().substr(0, type_length));
    const std::optional<Type> type = take_type(type_text);
    if (!type) parser.fail("a type");
    parser.take(parser.rest().substr(0, type_length));
    for (const Expr& letters : parser.arguments()) {
      const std::string text = to_text(letters);
      if (!is_letter(text.front()) || !is_letter(text.back())) parser.fail("letters");
      for (char letter = text.front(); letter <= text.back(); ++letter) scope.implicit_types[letter - 'a'] = type;
    }
  } while (parser.take(","));
}

void parse_constants(Parser& parser, Scope& scope) {
  for (const Expr& definition : parser.arguments()) {
    if (!definition.is(Expr::Kind::keyword)) parser.fail("a constant and its value");
    Symbol& symbol = scope.declare(definition.text);
    symbol.kind = Symbol::Kind::constant;
    symbol.value = definition.operands[0];
  }
}

void parse_equivalence(Parser& parser, Scope& scope) {
  do {
    for (const Expr& member : parser.arguments()) {
      if (member.base_name().empty()) continue;
      Symbol& symbol = scope.declare(member.base_name());
      symbol.is_aliased = symbol.is_equivalenced = true;
    }
  } while (parser.take(","));
}

void parse_namelist(Parser& parser, Scope& scope) {
  for (; !parser.at_end(); parser.take(",")) {
    if (parser.take("/")) {
      scope.declare(parser.name()).kind = Symbol::Kind::namelist;
      parser.expect("/");
    }
    const std::string name = parser.name();
    Symbol* known = scope.find(name);
    (known ? *known : scope.declare(name)).is_aliased = true;
  }
}

/// Marks the variables of a DATA statement as saved.
void parse_data(Parser& parser, Scope& scope) {
  const auto mark = [&](const auto& self, const Expr& item) -> void {
    for (std::size_t at = 1; item.is(Expr::Kind::implied_do) && at < item.operands.size(); ++at)
      self(self, item.operands[at]);
    if (!item.base_name().empty()) scope.declare(item.base_name()).is_saved = true;
  };
  for (; !parser.at_end(); parser.take(",")) {
    if (parser.peek() == '/') {
      skip_slashes(parser);
    } else if (parser.peek() == '(') {
      const std::string_view rest = parser.rest();
      parser.skip_brackets();
      mark(mark, Parser(rest.substr(0, rest.size() - parser.rest().size())).expression());
    } else {
      mark(mark, parser.designator());
    }
  }
}

}  // namespace

std::optional<Type> take_type(Parser& parser) {
  using Base = Type::Base;
  static constexpr std::array<std::pair<std::string_view, Base>, 5> intrinsic_types{{
      {"integer", Base::integer},
      {"real", Base::real},
      {"complex", Base::complex},
      {"logical", Base::logical},
      {"character", Base::character},
  }};
  if (parser.take("doubleprecision")) return Type{Base::real, true};
  if (parser.take("doublecomplex")) return Type{Base::complex, true};
  if (parser.take("byte")) return Type{Base::integer, false, integer_expr(1)};
  if (parser.sees("type(") || parser.sees("class(")) {
    Type type{parser.name() == "type" ? Base::derived : Base::polymorphic};
    type.derived_name = to_text(parser.arguments());
    return type;
  }
  for (const auto& [word, base] : intrinsic_types) {
    if (!parser.take(word)) continue;
    Type type{base};
    take_parameters(parser, type);
    return type;
  }
  return std::nullopt;
}

bool DeclarationParser::parse(std::string_view squeezed, Scope& scope) {
  Parser parser(squeezed);
  Symbol common;
  if (const std::optional<Type> type = take_type(parser)) {
    common.type = *type;
    parse_typed(parser, common, scope);
  } else if (parser.take("procedure")) {
    if (parser.peek() == '(') parser.skip_brackets();
    common.is_external = true;
    common.type.base = Type::Base::polymorphic;
    parse_typed(parser, common, scope);
  } else if (parser.take("use")) {
    parse_use(parser, scope);
  } else if (parser.take("implicit")) {
    parse_implicit(parser, scope);
  } else if (parser.take("parameter")) {
    parse_constants(parser, scope);
  } else if (parser.take("common")) {
    parse_common(parser, scope);
  } else if (parser.take("equivalence")) {
    parse_equivalence(parser, scope);
  } else if (parser.take("namelist")) {
    parse_namelist(parser, scope);
  } else if (parser.take("data")) {
    parse_data(parser, scope);
  } else if (parser.take("enum")) {
    parse_enumerators(parser, scope);
  } else if (parser.take("entry")) {
    scope.has_entry = true;
  } else if (parser.take("include")) {
    scope.has_unseen_declarations = true;
  } else if (take_attribute(parser, common)) {
    if (parser.at_end() && common.is_saved) scope.saves_all = true;
    if (parser.at_end() && common.is_private) scope.hides_by_default = *common.is_private;
    if (!parser.at_end()) parse_entities(parser, common, scope);
  } else {
    return parser.take("import") || parser.take("endenum") || parser.take("format(");
  }
  return true;
}

void DeclarationParser::parse_use(Parser& parser, Scope& scope) const {
  if (parser.take(",")) parser.name();
  parser.take("::");
  UseStatement use{parser.name()};
  use.module = find_module_(use.module_name);
  use.has_only = parser.take(",only:");
  const auto item_name = [&] {
    const std::string_view rest = parser.rest();
    parser.name();
    if (parser.peek() == '(') parser.skip_brackets();
    return std::string(rest.substr(0, rest.size() - parser.rest().size()));
  };
  for (parser.take(","); !parser.at_end(); parser.take(",")) {
    const std::string local = item_name();
    use.items.push_back({local, parser.take("=>") ? item_name() : local});
  }
  for (const UseStatement::Item& item : use.items) {
    if (!find_through(use, item.local)) scope.declare(item.local).kind = Symbol::Kind::foreign;
  }
  if (use.module_name.starts_with("ieee_") || use.module_name.starts_with("omp_lib")) {
    scope.foreign_prefixes.insert(use.module_name.substr(0, use.module_name.find('_') + 1));
  } else if (!use.has_only && (!use.module || use.module->has_unseen_declarations)) {
    scope.has_unseen_declarations = true;
  }
  if (use.module)
    scope.foreign_prefixes.insert(use.module->foreign_prefixes.begin(), use.module->foreign_prefixes.end());
  scope.uses.push_back(std::move(use));
}

void DeclarationParser::parse_common(Parser& parser, Scope& scope) {
  for (std::string block; !parser.at_end(); parser.take(",")) {
    if (parser.take("/")) {
      block = parser.peek() == '/' ? "" : parser.name();
      parser.expect("/");
    }
    Symbol& symbol = scope.declare(parser.name());
    if (parser.peek() == '(') symbol.bounds = parser.arguments();
    symbol.common_place = block + "_" + std::to_string(++common_lengths_[{&scope, block}]);
  }
}

void DeclarationParser::parse_enumerators(Parser& parser, Scope& scope) {
  if (!parser.take("erator")) return last_enumerator_.clear();
  parser.take("::");
  for (const Expr& item : parser.list()) {
    Symbol& symbol = scope.declare(item.text);
    symbol.kind = Symbol::Kind::constant;
    symbol.type = {Type::Base::integer};
    symbol.value = item.is(Expr::Kind::keyword) ? item.operands[0]
                   : last_enumerator_.empty()
                       ? integer_expr(0)
                       : Expr{Expr::Kind::binary, "+", {name_expr(last_enumerator_), integer_expr(1)}};
    last_enumerator_ = symbol.name;
  }
}

}  // namespace yoke::dvmh
