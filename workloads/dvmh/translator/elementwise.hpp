#pragma once

// Turns an assignment of arrays into one of their elements.

#include "frontend/scope.hpp"

namespace yoke::dvmh {

/// One dimension of an array or of a section with unit strides.
struct SectionRange {
  Expr first;
  Expr last;
};

/// Returns the ranges of a whole array or a section, or nothing if `expr` is not of that kind.
std::optional<std::vector<SectionRange>> ranges_of(const Expr& expr, Scope& scope);

/// Returns the element of an array expression at which `indices` are, when those run over `ranges`. Returns nothing if
/// the expression is not elemental, or the rank of something in it is unknown.
std::optional<Expr> element_of(const Expr& expr, const std::vector<SectionRange>& ranges,
                               const std::vector<std::string>& indices, Scope& scope);

/// Returns the first whole array or section in an elemental expression, or null.
const Expr* first_array_in(const Expr& expr, Scope& scope);

/// Returns whether each element of an assignment depends on no other element of its left side.
bool is_free_of_overlap(const Expr& left, const Expr& right, Scope& scope);

}  // namespace yoke::dvmh
