#include "translator/array_assignment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "translator/elementwise.hpp"

namespace yoke::dvmh {

std::unique_ptr<AssignmentLoop> as_parallel_loop(const Statement& assignment) {
  Scope& scope = *assignment.scope;
  const Expr& left = assignment.operands[0];
  const Expr& right = assignment.operands[1];
  const Symbol* array = scope.find(left.base_name());
  if (!array || !array->is_distributed()) return nullptr;
  const std::optional<std::vector<SectionRange>> ranges = ranges_of(left, scope);
  if (!ranges || ranges->empty() || !is_free_of_overlap(left, right, scope)) return nullptr;
  for (const char* needed : {"lbound", "ubound"}) {
    Symbol& function = scope.find(needed) ? *scope.find(needed) : scope.unit().declare(needed);
    if (function.type.base == Type::Base::unknown && function.is(Symbol::Kind::variable))
      function.kind = Symbol::Kind::procedure;
  }

  auto loop = std::make_unique<AssignmentLoop>();
  loop->scope = {.kind = Scope::Kind::block, .parent = &scope, .file = scope.file};
  std::vector<std::string> indices;
  while (indices.size() < ranges->size()) {
    indices.push_back(fmt::format("dvmh_i{}", indices.size() + 1));
    loop->scope.declare(indices.back()).type = {Type::Base::integer, false, integer_expr(8)};
  }
  const std::optional<Expr> written = element_of(left, *ranges, indices, scope);
  const std::optional<Expr> value = element_of(right, *ranges, indices, scope);
  if (!written || !value) return nullptr;
  const Expr* source = array->is_allocatable && left.is(Expr::Kind::name) ? first_array_in(right, scope) : nullptr;
  if (source) loop->shape_source = to_text(*source);

  const Location& where = assignment.source.where;
  const std::string directive =
      fmt::format("parallel ({0}) on {1}, private ({0}), remote_access ({2})",
                  fmt::join(indices.rbegin(), indices.rend(), ", "), to_text(*written), left.base_name());
  const SourceText text = SourceText::generated(where, directive, SourceText::Kind::directive);
  loop->statements.push_back({.source = text,
                              .kind = Statement::Kind::directive,
                              .directive = std::make_shared<Directive>(parse_directive(text)),
                              .scope = &loop->scope});
  StatementParser parser(loop->statements);
  const auto add = [&](const std::string& statement) {
    parser.add(SourceText::generated(where, statement), &loop->scope);
  };
  for (std::size_t at = indices.size(); at-- > 0;) {
    add(fmt::format("do {} = {}, {}", indices[at], to_text((*ranges)[at].first), to_text((*ranges)[at].last)));
  }
  add(fmt::format("{} = {}", to_text(*written), to_text(*value)));
  for (std::size_t left_open = indices.size(); left_open > 0; --left_open) add("end do");
  return loop;
}

}  // namespace yoke::dvmh
