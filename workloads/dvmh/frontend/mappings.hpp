#pragma once

// Checks the directives that map arrays and templates, and enters them into a scope.

#include "frontend/scope.hpp"

namespace yoke::dvmh {

/// Enters the subjects of a declarative directive into `scope`, once all its Fortran declarations are there. Throws
/// `CompileError` if the directive does not fit them.
void apply_declarative(const Statement& statement, Scope& scope);

/// Checks a mapping against the rank of its subject and its target, and gives every dimension an explicit dummy and
/// subscript. Throws `CompileError`.
Mapping checked_mapping(Mapping mapping, const Symbol& subject, Scope& scope);

/// Completes the mappings of a scope, once all its directives are there. Throws `CompileError`.
void check_mappings(Scope& scope);

/// Returns the array or template that a directive names. Throws `CompileError` if there is none, or if it has no
/// mapping.
Symbol& mapped_symbol(const std::string& name, Scope& scope, const Location& where);

}  // namespace yoke::dvmh
