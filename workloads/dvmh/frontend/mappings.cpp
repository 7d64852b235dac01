#include "frontend/mappings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace yoke::dvmh {
namespace {

constexpr std::size_t max_rank = 7;
constexpr std::size_t max_alignment_chain = 100;

void check_rank(std::size_t given, const Symbol& symbol, const Location& where) {
  if (given == symbol.bounds.size()) return;
  throw CompileError(
      where, fmt::format("{} has {} dimensions, but the directive gives {}", symbol.name, symbol.bounds.size(), given));
}

Symbol& subject_symbol(const Subject& subject, Scope& scope, const Location& where) {
  if (const auto own = scope.templates.find(subject.name); own != scope.templates.end()) return own->second;
  const auto own = scope.symbols.find(subject.name);
  if (own == scope.symbols.end() || !own->second.is_array() || !own->second.is(Symbol::Kind::variable)) {
    throw CompileError(where, fmt::format("{} is no array that this unit declares; the directive must stand among the "
                                          "declarations that give its bounds",
                                          subject.name));
  }
  return own->second;
}

/// Refuses a mapping for an array whose elements cannot be copied between devices.
void check_subject(const Symbol& symbol) {
  const Location& where = symbol.mapping->where;
  if (symbol.bounds.size() > max_rank) throw CompileError(where, symbol.name + " has over 7 dimensions");
  if (symbol.mapping->kind == Mapping::Kind::inherited && !symbol.is_dummy) {
    throw CompileError(where, symbol.name + " is no dummy argument, so it cannot INHERIT; use DISTRIBUTE or ALIGN");
  }
  if (symbol.scope->has_entry) {
    throw CompileError(where, "a procedure with ENTRY cannot map arrays; make each entry a procedure of its own");
  }
  const Symbol* type = symbol.type.derived_name.empty() ? nullptr : symbol.scope->find(symbol.type.derived_name);
  if (symbol.type.base == Type::Base::polymorphic || (type && type->is_dynamic())) {
    throw CompileError(where, fmt::format("the elements of {} are polymorphic, or have pointers, allocatable parts or "
                                          "bound procedures; distribute an array of plain data",
                                          symbol.name));
  }
}

void check_not_circular(const Symbol& start) {
  const Symbol* symbol = &start;
  for (std::size_t step = 0; symbol->mapping->kind == Mapping::Kind::aligned; ++step) {
    if (step == max_alignment_chain) {
      throw CompileError(start.mapping->where, fmt::format("the alignments of {} go round in a circle, or through "
                                                           "over 100 arrays; DISTRIBUTE one of them",
                                                           start.name));
    }
    symbol = &mapped_symbol(symbol->mapping->target.base_name(), *symbol->scope, symbol->mapping->where);
  }
}

}  // namespace

Symbol& mapped_symbol(const std::string& name, Scope& scope, const Location& where) {
  Symbol* symbol = scope.find_mapped(name);
  if (symbol && symbol->is_distributed()) return *symbol;
  throw CompileError(where,
                     symbol && symbol->is_array()
                         ? fmt::format("{} has no mapping; give it a DISTRIBUTE, ALIGN or INHERIT directive", name)
                         : fmt::format("there is no array or template {}", name));
}

void apply_declarative(const Statement& statement, Scope& scope) {
  const Directive& directive = *statement.directive;
  const Location& where = statement.source.where;
  if (scope.kind == Scope::Kind::block) {
    throw CompileError(where, "a construct cannot map arrays; move the array and this directive to its procedure");
  }
  for (const Subject& subject : directive.subjects) {
    if (directive.kind == Directive::Kind::tasks) {
      scope.tasks.insert(subject.name);
      continue;
    }
    if (directive.kind != Directive::Kind::declaration) {
      Symbol& made = scope.templates.try_emplace(subject.name, Symbol{subject.name, &scope}).first->second;
      made.is_template = true;
      if (!subject.template_bounds.empty()) made.bounds = subject.template_bounds;
      if (directive.kind == Directive::Kind::common_templates) made.common_place = "common";
      if (!made.is_array()) throw CompileError(where, fmt::format("the template {} needs bounds", subject.name));
      if (!made.mapping) made.mapping = {Mapping::Kind::distributed, where};
    }
    Symbol& symbol = subject_symbol(subject, scope, where);
    if (!subject.shadows.empty()) {
      check_rank(subject.shadows.size(), symbol, where);
      symbol.shadows = subject.shadows;
    }
    if (!subject.mapping) continue;
    if (symbol.mapping && !symbol.mapping->dimensions.empty()) {
      throw CompileError(where,
                         fmt::format("{} has a mapping already, from {}", symbol.name, symbol.mapping->where.text()));
    }
    symbol.mapping = subject.mapping;
  }
}

Mapping checked_mapping(Mapping mapping, const Symbol& subject, Scope& scope) {
  if (mapping.kind != Mapping::Kind::aligned) {
    if (!mapping.dimensions.empty()) check_rank(mapping.dimensions.size(), subject, mapping.where);
    return mapping;
  }
  const Symbol& target = mapped_symbol(mapping.target.base_name(), scope, mapping.where);
  const Expr colon{Expr::Kind::range, "", {{}, {}, {}}};
  if (mapping.dimensions.empty()) mapping.dimensions.assign(subject.bounds.size(), colon);
  if (!mapping.target.is_applied_name()) {
    mapping.target = {Expr::Kind::apply, "", std::vector(target.bounds.size() + 1, colon)};
    mapping.target.operands[0] = name_expr(target.name);
  }
  check_rank(mapping.dimensions.size(), subject, mapping.where);
  check_rank(mapping.target.arguments().size(), target, mapping.where);
  // The colons on the two sides pair up in their order.
  const auto name_colons = [](std::span<Expr> list) {
    int count = 0;
    for (Expr& item : list) {
      if (item.is(Expr::Kind::range)) item = name_expr(fmt::format("dvmh_i{}", ++count));
    }
    return count;
  };
  const auto is_dummy = [](const Expr& item) { return item.is(Expr::Kind::name) || item.is(Expr::Kind::star); };
  if (name_colons(mapping.dimensions) != name_colons(mapping.target.operands) ||
      !std::ranges::all_of(mapping.dimensions, is_dummy)) {
    throw CompileError(mapping.where,
                       "before WITH, each dimension needs a name or a star, as in ALIGN b(i, *) WITH a(i)");
  }
  return mapping;
}

void check_mappings(Scope& scope) {
  for (auto* table : {&scope.templates, &scope.symbols}) {
    for (auto& [name, symbol] : *table) {
      if (!symbol.mapping) continue;
      check_subject(symbol);
      symbol.mapping = checked_mapping(*symbol.mapping, symbol, scope);
      check_not_circular(symbol);
    }
  }
}

}  // namespace yoke::dvmh
